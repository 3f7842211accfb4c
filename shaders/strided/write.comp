// Neighbouring threads store words that are `stride` apart. A store that fills only part of a sector may also
// make the memory read the rest, to merge them, so strided writes can cost more than strided reads.
#version 450
#include "common.glsl"
#include "random.h"
#include "walk.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) writeonly buffer Words { uint words[]; };

void main() {
    for (uint k = 0; k < STORES; k++) {
        uint i = (group_index() * STORES + k) * WORKGROUP + gl_LocalInvocationIndex;
        if (i < count) words[address(i)] = gml_random_bits(seed, i);
    }
}
