// A workgroup shares one tile, and sets a bit for each light that touches it. The lights are sorted by depth, so it
// tests only those that can reach the tile's depths, and writes only their words of the mask: no pixel reads the
// others. A mask has room for every light, and cannot overflow.
#version 450
#include "lights.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Tiles { Depths tile_depths[]; };
layout(binding = 1) readonly buffer Sorted { uvec4 lights[]; };
layout(binding = 2) buffer Masks { uint masks[]; };

shared uint mask[MAX_CAPACITY];

void main() {
    uint tile = group_index(), thread = gl_LocalInvocationIndex;
    if (tile >= tiles) return;
    Depths depths = tile_depths[tile];
    Frustum frustum = frustum_of(tile, depths);
    uint first = masks[2 * bin_of(depths.nearest)], end = masks[2 * bin_of(depths.farthest) + 1];
    for (uint word = first / 32 + thread; 32 * word < end; word += WORKGROUP) mask[word] = 0;
    barrier();
    for (uint i = first + thread; i < end; i += WORKGROUP)
        if (touches(frustum, lights[i])) atomicOr(mask[i / 32], 1u << i % 32);
    barrier();
    for (uint word = first / 32 + thread; 32 * word < end; word += WORKGROUP) masks[mask_of(tile) + word] = mask[word];
}
