// A workgroup is a worker, and a task is a tile of 8x8 pixels: each thread adds up the particles that cover its pixel.
// All threads read the same particle, so a task's time follows the length of its list. SCHEDULE says which worker takes
// which tile. The queue is one word that every worker increments, and they take turns at it.
#version 450
#define WORKGROUP 64
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint tiles; };
layout(binding = 0) readonly buffer Starts { uint starts[]; };
layout(binding = 1) readonly buffer Particles { uint particles[]; };
layout(binding = 2) writeonly buffer Pixels { uint pixels[]; };

// A particle's low bits are its corner and its side; the whole word is its colour.
void blend(uint tile) {
    uint x = gl_LocalInvocationIndex % 8, y = gl_LocalInvocationIndex / 8;
    uint colour = 0, end = starts[tile + 1];
    for (uint i = starts[tile]; i < end; i++) {
        uint particle = particles[i];
        if (max(x - (particle & 7), y - ((particle >> 3) & 7)) <= ((particle >> 6) & 3)) colour += particle;
    }
    pixels[tile * WORKGROUP + gl_LocalInvocationIndex] = colour;
}

void blend_run(uint first, uint count) {
    for (uint tile = first; tile < min(first + count, tiles); tile++) blend(tile);
}

#if SCHEDULE_per_task
void main() {
    if (group_index() < tiles) blend(group_index());
}
#elif SCHEDULE_blocks
void main() {
    uint share = ceil_div(tiles, group_count());
    blend_run(group_index() * share, share);
}
#elif SCHEDULE_interleaved
void main() {
    for (uint tile = group_index(); tile < tiles; tile += group_count()) blend(tile);
}
#else
layout(binding = 3) buffer Queue { uint next_tile; };
shared uint fetched[2]; // used in turn, so that one barrier a fetch is enough

void main() {
    for (uint turn = 0;; turn ^= 1) {
        if (gl_LocalInvocationIndex == 0) fetched[turn] = atomicAdd(next_tile, BATCH);
        barrier();
        if (fetched[turn] >= tiles) break;
        blend_run(fetched[turn], BATCH);
    }
}
#endif
