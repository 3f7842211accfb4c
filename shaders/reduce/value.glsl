// What every reduction shares: the type that is summed, and the buffers.
#if ADDS_TO_RESULT && defined(TYPE_f32)
#extension GL_EXT_shader_atomic_float : require
#endif
#include "common.glsl"

#ifdef TYPE_f32
#define Value float
#define Vector vec4
#else
#define Value uint
#define Vector uvec4
#endif

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { Value values[]; };
layout(binding = 1) buffer Out { Value sums[]; };

// Either to the one result, or to this workgroup's place in the input of the next dispatch.
void store_sum(Value sum) {
#if ADDS_TO_RESULT
    atomicAdd(sums[0], sum);
#else
    sums[group_index()] = sum;
#endif
}
