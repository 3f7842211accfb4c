// A thread tests every light against its own tile. All lanes load the same light, which is cheap, but a screen has
// too few tiles to fill a large GPU, and each thread's loop is as long as the list of lights.
#version 450
#define WORKGROUP 64
#include "lights.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Tiles { Depths tile_depths[]; };
layout(binding = 1) readonly restrict buffer Lights { uvec4 lights[]; };
layout(binding = 2) writeonly restrict buffer Lists { uint lists[]; };

void main() {
    uint tile = thread_index();
    if (tile >= tiles) return;
    Frustum frustum = frustum_of(tile, tile_depths[tile]);
    uint header = header_of(tile), first = room_of(tile), found = 0;
    for (uint i = 0; i < light_count; i++) {
        if (!touches(frustum, lights[i])) continue;
        if (found < capacity) lists[first + found] = i;
        found++;
    }
    lists[header] = first;
    lists[header + 1] = found <= capacity ? found : GML_OVERFLOWED;
}
