// What every reduction shares: the type that is summed, and the buffers.
#include "common.glsl"

#ifdef TYPE_f32
#define Value float
#define Vector vec4
#else
#define Value uint
#define Vector uvec4
#endif

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, groups; };
layout(binding = 0) readonly buffer In { Value values[]; };
layout(binding = 1) buffer Out { Value sums[]; };
