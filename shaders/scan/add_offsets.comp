// The last pass of scan-then-add: reads and writes every word again, to add the sum of the tiles before its own.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Tiles { uint offsets[]; };
layout(binding = 1) buffer Sums { uint sums[]; };

void main() {
    uint tile = group_index(), first = tile * PER_THREAD * WORKGROUP + gl_LocalInvocationIndex;
    if (first >= count) return;
    uint words[PER_THREAD], offset = offsets[tile]; // all loads go out before the first store
    for (uint row = 0; row < PER_THREAD; row++)
        words[row] = first + row * WORKGROUP < count ? sums[first + row * WORKGROUP] : 0;
    for (uint row = 0; row < PER_THREAD; row++)
        if (first + row * WORKGROUP < count) sums[first + row * WORKGROUP] = words[row] + offset;
}
