// A workgroup reads one contiguous tile and counts its keys by digit. The counts are stored digit by digit, so a
// scan over all of them tells where each tile's keys of each digit go.
#version 450
#include "common.glsl"
#include "pass.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Counts { uint counts[]; };

shared uint tile_counts[DIGITS];

void main() {
    uint tile = group_index(), tiles = ceil_div(count, TILE), thread = gl_LocalInvocationIndex;
    if (tile >= tiles) return;
    for (uint digit = thread; digit <= mask; digit += WORKGROUP) tile_counts[digit] = 0;
    barrier();
    uint end = min(count, (tile + 1) * TILE);
    for (uint i = tile * TILE + thread; i < end; i += WORKGROUP)
        atomicAdd(tile_counts[digit_of(keys[i * key_stride])], 1);
    barrier();
    for (uint digit = thread; digit <= mask; digit += WORKGROUP) counts[digit * tiles + tile] = tile_counts[digit];
}
