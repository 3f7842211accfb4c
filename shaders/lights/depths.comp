// A workgroup reads one tile of the depth buffer, row by row, and keeps its range and the slices that it occupies.
#version 450
#define WORKGROUP 64
#include "lights.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Depth { float depth[]; };
layout(binding = 1) writeonly buffer Tiles { Depths tile_depths[]; };

shared uint nearest, farthest, slices; // positive floats order as their bits do

void main() {
    uint tile = group_index();
    if (tile >= tiles) return;
    if (gl_LocalInvocationIndex == 0) nearest = ~0u, farthest = 0, slices = 0;
    barrier();
    Depths mine = Depths(GML_FAR, 0, 0);
    for (uint i = gl_LocalInvocationIndex; i < tile_size * tile_size; i += WORKGROUP) {
        uvec2 pixel = min(tile_origin(tile) + uvec2(i % tile_size, i / tile_size), uvec2(width, height) - 1);
        float z = depth[pixel.y * width + pixel.x];
        mine = Depths(min(mine.nearest, z), max(mine.farthest, z), mine.slices | 1u << slice_of(z));
    }
    atomicMin(nearest, floatBitsToUint(mine.nearest));
    atomicMax(farthest, floatBitsToUint(mine.farthest));
    atomicOr(slices, mine.slices);
    barrier();
    if (gl_LocalInvocationIndex == 0)
        tile_depths[tile] = Depths(uintBitsToFloat(nearest), uintBitsToFloat(farthest), slices);
}
