// The interface of every matrix kernel: row-major n x n matrices of TYPE, a and b in, c out. The product of f16 is f32.
#include "common.glsl"

#if defined(TYPE_f32) || defined(TYPE_f16)
#define SCALAR float
#define VECTOR vec4
#else
#define SCALAR int
#define VECTOR ivec4
#endif
#ifndef PACKET
#define PACKET SCALAR
#endif
#ifndef OPERAND
#define OPERAND PACKET
#endif

layout(push_constant) uniform Push { uint n; };
layout(binding = 0) restrict readonly buffer A { OPERAND a[]; };
layout(binding = 1) restrict readonly buffer B { OPERAND b[]; };
layout(binding = 2) restrict writeonly buffer C { PACKET c[]; };
