// The first pass of reduce-then-scan: reads a tile, coalesced, and writes only its total.
#version 450
#include "workgroup_sum.glsl"
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Tiles { uint totals[]; };

void main() {
    uint tile = group_index(), sum = 0;
    if (tile >= ceil_div(count, WORKGROUP * PER_THREAD)) return;
    for (uint row = 0; row < PER_THREAD; row++) {
        uint i = (tile * PER_THREAD + row) * WORKGROUP + gl_LocalInvocationIndex;
        sum += i < count ? words[i] : 0;
    }
    sum = workgroup_sum(sum);
    if (gl_LocalInvocationIndex == 0) totals[tile] = sum;
}
