// One global atomic for a workgroup's whole tile. Each thread loads PER_THREAD words as vectors, and packs its
// survivors into shared memory. One thread then reserves places for them all, and they go out in whole cache lines.
// Tiles land in any order, and none waits for another.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint kept[]; };
layout(binding = 2) buffer Count { uint kept_count; };
layout(binding = 3) readonly buffer InVectors { uvec4 vectors[]; };

const uint TILE = WORKGROUP * PER_THREAD, LINE_WORDS = 32;
const uint NEVER_KEPT = 0xffffffff;

shared uint survivors[TILE], tile_kept, tile_place;

void main() {
    uint tile = group_index(), thread = gl_LocalInvocationIndex;
    if (tile >= ceil_div(count, TILE)) return;
    if (thread == 0) tile_kept = 0;
    barrier();

    uint own[PER_THREAD];
    if (tile < count / TILE) {
        [[unroll]] for (uint v = 0; v < PER_THREAD / 4; v++) {
            uvec4 four = vectors[tile * (TILE / 4) + v * WORKGROUP + thread];
            [[unroll]] for (uint k = 0; k < 4; k++) own[4 * v + k] = four[k];
        }
    } else {
        [[unroll]] for (uint k = 0; k < PER_THREAD; k++) {
            uint i = tile * TILE + k * WORKGROUP + thread;
            own[k] = i < count ? words[i] : NEVER_KEPT;
        }
    }
    uint own_kept = 0;
    [[unroll]] for (uint k = 0; k < PER_THREAD; k++) own_kept += uint(own[k] < below);
    uint next = atomicAdd(tile_kept, own_kept);
    [[unroll]] for (uint k = 0; k < PER_THREAD; k++)
        if (own[k] < below) survivors[next++] = own[k];
    barrier();
    if (thread == 0) tile_place = atomicAdd(kept_count, tile_kept);
    barrier();

    // Thread 0 stands at the start of a cache line, so no subgroup's store straddles one.
    uint first = tile_place, total = tile_kept, into_line = first % LINE_WORDS;
    for (uint i = thread; i < into_line + total; i += WORKGROUP)
        if (i >= into_line) kept[first - into_line + i] = survivors[i - into_line];
}
