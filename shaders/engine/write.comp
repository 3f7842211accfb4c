// Write at the memory's limit: neighbouring threads store neighbouring 16-byte vectors. The words are random, since
// GPUs compress regular data. The engine also generates its inputs with this kernel.
#version 450
#include "streams.h"
#ifndef WORKGROUP
#define WORKGROUP GML_WIDE_WORKGROUP(MAX_WORKGROUP, DEFAULT_WORKGROUP)
#endif
#include "common.glsl"
#include "random.h"

#ifndef KIND
#define KIND GML_RANDOM_BITS
#endif

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed; };
layout(binding = 0) writeonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 0) writeonly buffer Words { uint words[]; };

uint word(uint i) {
    if (KIND == GML_RANDOM_BITS) return gml_random_bits(seed, i);
    return floatBitsToUint(KIND == GML_RANDOM_REALS ? gml_random_real(seed, i) : gml_random_sign(seed, i));
}

void main() {
    uint first = group_index() * WORKGROUP * VECTORS + gl_LocalInvocationIndex;
    for (uint v = 0; v < VECTORS; v++) {
        uint i = first + v * WORKGROUP;
        if (i < count / 4) vectors[i] = uvec4(word(4 * i), word(4 * i + 1), word(4 * i + 2), word(4 * i + 3));
    }
    if (first == 0)
        for (uint i = count & ~3u; i < count; i++) words[i] = word(i);
}
