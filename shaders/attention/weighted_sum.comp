// The last of three passes. A workgroup adds up the whole sequence's values for one query head, with 16 threads to a
// token. That makes 32 workgroups, however long the sequence is and however large the GPU.
#version 450
#include "cache.glsl"

layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) readonly buffer Values { uvec4 values[]; };
layout(binding = 3) writeonly buffer Result { vec4 result[]; };

shared vec4 partial[WORKGROUP];

void main() {
    uint query_head = group_index(), thread = gl_LocalInvocationIndex, vector = thread % GML_HEAD_VECTORS;
    vec4 sums[2] = {vec4(0), vec4(0)};
    for (uint token = thread / GML_HEAD_VECTORS; token < tokens; token += WORKGROUP / GML_HEAD_VECTORS) {
        uvec4 value = values[cache_index(query_head / 4, token, vector)];
        float weight = weights[query_head * tokens + token];
        [[unroll]] for (uint part = 0; part < 2; part++) sums[part] += weight * floats_of(value, part);
    }
    [[unroll]] for (uint part = 0; part < 2; part++) {
        partial[thread] = sums[part];
        barrier();
        if (thread < GML_HEAD_VECTORS) {
            for (uint i = thread + GML_HEAD_VECTORS; i < WORKGROUP; i += GML_HEAD_VECTORS) sums[part] += partial[i];
            result[2 * (query_head * GML_HEAD_VECTORS + vector) + part] = sums[part];
        }
        barrier();
    }
}
