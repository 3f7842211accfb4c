// Read at the memory's limit. A workgroup sums one contiguous tile, with several 16-byte loads in flight a thread,
// and stores the sum: a load whose value is unused would be compiled away.
//
// With REPLAY, every tile is read `passes` times by different workgroups. The grid goes over a window of tiles that
// often before it moves on, so a window's size is the distance between two reads of one address.
#version 450
#include "streams.h"
#ifndef WORKGROUP
#define WORKGROUP GML_WIDE_WORKGROUP(MAX_WORKGROUP, DEFAULT_WORKGROUP)
#endif
#include "workgroup_sum.glsl"
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, tiles, window_tiles, passes; };
layout(binding = 0) readonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

const uint TILE_VECTORS = WORKGROUP * VECTORS;

void main() {
    uint tile = group_index(), pass = 0;
    if (tile >= tiles * passes) return;
#if REPLAY
    uint window_start = tile / (window_tiles * passes) * window_tiles;
    uint window_length = min(window_tiles, tiles - window_start);
    uint visit = tile - window_start * passes;
    pass = visit / window_length;
    tile = window_start + visit % window_length;
#endif

    uvec4 sum = uvec4(0);
    if ((tile + 1) * TILE_VECTORS <= count / 4) {
        for (uint v = 0; v < VECTORS; v++) sum += vectors[tile * TILE_VECTORS + v * WORKGROUP + gl_LocalInvocationIndex];
    } else {
        for (uint i = 4 * tile * TILE_VECTORS + gl_LocalInvocationIndex; i < count; i += WORKGROUP) sum.x += words[i];
    }
    uint total = workgroup_sum(sum.x + sum.y + sum.z + sum.w);
    if (gl_LocalInvocationIndex == 0) sums[pass * tiles + tile] = total;
}
