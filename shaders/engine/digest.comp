// A 64-bit digest of a buffer: two sums of a bijection of each word and its position. Changing any one word changes
// both sums. The engine compares digests to recognise bits that the CPU has already verified.
#version 450
#include "workgroup_sum.glsl"
#include "common.glsl"
#include "random.h"
#include "streams.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, slot; };
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) buffer Digests { uint digests[]; };

void main() {
    uvec2 sum = uvec2(0);
    uint first = group_index() * WORKGROUP * GML_DIGEST_WORDS + gl_LocalInvocationIndex;
    for (uint k = 0; k < GML_DIGEST_WORDS; k++) {
        uint i = first + k * WORKGROUP;
        uint mixed = gml_mix(words[min(i, count - 1)] ^ gml_mix(i + 1));
        if (i < count) sum += uvec2(mixed, gml_mix(mixed + i));
    }
    for (uint part = 0; part < 2; part++) {
        uint total = workgroup_sum(sum[part]);
        if (gl_LocalInvocationIndex == 0) atomicAdd(digests[2 * slot + part], total);
    }
}
