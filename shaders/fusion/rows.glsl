// The tensors of both operations, as rows of `columns` Values, which are floats unless a kernel says otherwise.
//   norm:     h = x + residual;  y = h / sqrt(mean(h * h) + 1e-5) * weight * silu(gate)
//   softmax:  y = exp(scale * (x - max(x))) / the row's sum of those
#include "row_reduce.glsl"
#ifndef Value
#define Value float
#endif

layout(push_constant) uniform Push { uint rows, columns; float scale; };
layout(binding = 0) readonly buffer X { Value x[]; };
layout(binding = 1) writeonly buffer Y { Value y[]; };
#if !SOFTMAX
layout(binding = 2) readonly buffer Residual { Value residual[]; };
// The norm's one row of weights follows the gate's rows, since only four storage buffers are guaranteed.
layout(binding = 3) readonly buffer Gate { Value gate[]; };
Value weight(uint column) { return gate[rows * columns + column]; }
#endif

const float LOWEST = -1e30;

Value silu(Value g) { return g / (1 + exp(-g)); }
float inverse_rms(float squares, uint count) { return inversesqrt(squares / count + 1e-5); }

// The plain kernels give a row to a workgroup, whose threads take every WORKGROUPth column.
#define FOR_OWN_COLUMNS(c) for (uint c = thread_in_row(); c < columns; c += WORKGROUP)
