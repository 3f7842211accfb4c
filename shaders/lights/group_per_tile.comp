// A workgroup shares one tile. Neighbouring threads test neighbouring lights, and append the survivors to a list in
// shared memory, which then goes out in one contiguous write.
//
// With several SLICES the survivors are dealt out to a list for each depth slice that they reach and that holds a
// pixel. A tile that spans a near leaf and a far wall then drops the lights in the empty space between them.
#version 450
#include "lights.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Tiles { Depths tile_depths[]; };
layout(binding = 1) readonly buffer Lights { uvec4 lights[]; };
layout(binding = 2) writeonly buffer Lists { uint lists[]; };

shared uint found, survivors[MAX_CAPACITY];

#if SLICES > 1
shared uint lengths[SLICES], cursors[SLICES], used;

uint slices_reached(uvec4 light, Depths depths) {
    float z = centre_of(light).z, radius = radius_of(light);
    return (~0u << slice_of(z - radius)) & (~0u >> (31 - slice_of(z + radius))) & depths.slices;
}
#endif

void main() {
    uint tile = group_index(), thread = gl_LocalInvocationIndex;
    if (tile >= tiles) return;
    Depths depths = tile_depths[tile];
    Frustum frustum = frustum_of(tile, depths);
    if (thread == 0) found = 0;
#if SLICES > 1
    if (thread == 0) used = 0;
    if (thread < SLICES) lengths[thread] = 0;
#endif
    barrier();

    for (uint i = thread; i < light_count; i += WORKGROUP) {
        if (!touches(frustum, lights[i])) continue;
#if SLICES > 1
        uint reached = slices_reached(lights[i], depths);
        if (reached == 0) continue;
        for (; reached != 0; reached &= reached - 1) atomicAdd(lengths[findLSB(reached)], 1);
#endif
        uint at = atomicAdd(found, 1);
        if (at < capacity) survivors[at] = i;
    }
    barrier();

    uint header = header_of(tile), first = room_of(tile);
#if SLICES > 1
    if (thread < SLICES) cursors[thread] = first + atomicAdd(used, lengths[thread]);
    barrier();
    bool fits = used <= capacity;
    if (thread < SLICES) {
        lists[header + 2 * thread] = cursors[thread];
        lists[header + 2 * thread + 1] = fits ? lengths[thread] : GML_OVERFLOWED;
    }
    barrier();
    for (uint i = thread; fits && i < found; i += WORKGROUP)
        for (uint reached = slices_reached(lights[survivors[i]], depths); reached != 0; reached &= reached - 1)
            lists[atomicAdd(cursors[findLSB(reached)], 1)] = survivors[i];
#else
    if (thread == 0) {
        lists[header] = first;
        lists[header + 1] = found <= capacity ? found : GML_OVERFLOWED;
    }
    for (uint i = thread; i < min(found, capacity); i += WORKGROUP) lists[first + i] = survivors[i];
#endif
}
