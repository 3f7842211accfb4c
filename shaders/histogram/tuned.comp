// Shared bins without conflicts: each bin has one copy a bank, and a lane counts only into its own bank, so the time
// does not depend on the data. Clearing and summing that many copies pays only over many tiles, so a workgroup takes
// every group_count()th one, and loads the next while it counts the last.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer InWords { uint words[]; };
layout(binding = 0) readonly buffer InVectors { uvec4 vectors[]; };
layout(binding = 1) buffer Out { uint bins[256]; };

#ifndef COPIES
#define COPIES (MAX_SHARED_BYTES >= 32768 ? 32 : 16)
#endif
const uint ROWS = PER_THREAD / 4, TILE = WORKGROUP * PER_THREAD;

shared uint copies[256 * COPIES];

void count_bytes(uint word) {
    [[unroll]] for (uint shift = 0; shift < 32; shift += 8)
        atomicAdd(copies[(word >> shift & 255) * COPIES + gl_LocalInvocationIndex % COPIES], 1);
}

void count_vector(uvec4 v) {
    [[unroll]] for (uint i = 0; i < 4; i++) count_bytes(v[i]);
}

uvec4 load(uint tile, uint row) { return vectors[(tile * ROWS + row) * WORKGROUP + gl_LocalInvocationIndex]; }

void main() {
    uint thread = gl_LocalInvocationIndex, tile = group_index(), whole_tiles = count / TILE;
    uvec4 rows[ROWS];
    if (tile < whole_tiles) [[unroll]] for (uint r = 0; r < ROWS; r++) rows[r] = load(tile, r);
    for (uint i = thread; i < 256 * COPIES; i += WORKGROUP) copies[i] = 0;
    barrier();

    while (tile < whole_tiles) {
        tile += group_count();
        [[unroll]] for (uint r = 0; r < ROWS; r++) {
            uvec4 row = rows[r];
            if (tile < whole_tiles) rows[r] = load(tile, r);
            count_vector(row);
        }
    }
    if (tile == whole_tiles)
        for (uint i = tile * TILE + thread; i < count; i += WORKGROUP) count_bytes(words[i]);
    barrier();

    // Each lane starts at another copy, which keeps these loads free of conflicts too.
    for (uint bin = thread; bin < 256; bin += WORKGROUP) {
        uint sum = 0;
        for (uint i = 0; i < COPIES; i++) sum += copies[bin * COPIES + (bin + i) % COPIES];
        if (sum > 0) atomicAdd(bins[bin], sum);
    }
}
