// A workgroup sums one contiguous tile, with 16-byte loads, and only every `tile_step`th tile is read. The kernel is
// the same wherever the buffer lives: in host memory, each load crosses the bus.
#version 450
#include "workgroup_sum.glsl"
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, tiles, tile_step, first_sum; };
layout(binding = 0) readonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
    uint tile = group_index();
    if (tile >= tiles) return;
    uvec4 sum = uvec4(0);
    for (uint start = 0; start < TILE_VECTORS; start += WORKGROUP) {
        uint i = tile * tile_step * TILE_VECTORS + start + gl_LocalInvocationIndex;
        if (i < count) sum += vectors[i];
    }
    uint total = workgroup_sum(sum.x + sum.y + sum.z + sum.w);
    if (gl_LocalInvocationIndex == 0) sums[first_sum + tile] = total;
}
