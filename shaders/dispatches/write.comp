// Thread i stores word i of this dispatch's slice: the least work that can be checked. The slices do not overlap, so
// the result is right with or without barriers between the dispatches.
#version 450
#include "common.glsl"
#include "random.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, first, seed; };
layout(binding = 0) writeonly buffer Slice { uint words[]; };

void main() {
    uint i = thread_index();
    if (i < count) words[i] = gml_random_bits(seed, first + i);
}
