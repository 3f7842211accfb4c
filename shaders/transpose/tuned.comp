// The shared tile, with what else the memory wants:
// - Long runs on both sides, moved WORDS (1 or 4) words at a time. A thread turns a WORDS x WORDS block in registers.
// - All of a thread's loads are in flight before the first is used.
// - Workgroups walk down the source's columns, so those that run together write the target's rows from end to end.
// - An XOR in place of padding keeps banks apart, so a 64 x 64 tile fits the 16 KiB that every device has.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if WORDS == 4
#define PACKET uvec4
#define TURNED(block, i) uvec4(block[0][i], block[1][i], block[2][i], block[3][i])
#else
#define TURNED(block, i) block[0]
#endif
#include "transpose.glsl"

layout(local_size_x = WORKGROUP) in;

const uint ACROSS = TILE_COLUMNS / WORDS, DOWN = TILE_ROWS / WORDS; // blocks in a tile
const uint BLOCKS = ACROSS * DOWN / WORKGROUP;                      // of a thread

shared PACKET tile[TILE_COLUMNS * DOWN];

uint place(uint column, uint down) { return column * DOWN + (down ^ (column / WORDS % DOWN)); }

void main() {
    uint tiles_down = ceil_div(rows, TILE_ROWS);
    uint first_row = group_index() % tiles_down * TILE_ROWS, first_column = group_index() / tiles_down * TILE_COLUMNS;
    if (first_column >= columns) return;

    // Past an edge the last block is loaded again, which needs no branch.
    PACKET blocks[BLOCKS][WORDS];
    [[unroll]] for (uint b = 0; b < BLOCKS; b++) {
        uint block = b * WORKGROUP + gl_LocalInvocationIndex;
        uint row = min(first_row + block / ACROSS * WORDS, rows - WORDS);
        uint across = min(first_column / WORDS + block % ACROSS, columns / WORDS - 1);
        [[unroll]] for (uint i = 0; i < WORDS; i++) blocks[b][i] = source[(row + i) * (columns / WORDS) + across];
    }
    [[unroll]] for (uint b = 0; b < BLOCKS; b++) {
        uint block = b * WORKGROUP + gl_LocalInvocationIndex;
        [[unroll]] for (uint i = 0; i < WORDS; i++)
            tile[place(block % ACROSS * WORDS + i, block / ACROSS)] = TURNED(blocks[b], i);
    }
    barrier();
    [[unroll]] for (uint p = 0; p < BLOCKS * WORDS; p++) {
        uint packet = p * WORKGROUP + gl_LocalInvocationIndex;
        uint column = first_column + packet / DOWN, down = first_row / WORDS + packet % DOWN;
        PACKET value = tile[place(packet / DOWN, packet % DOWN)];
        if (column < columns && down < rows / WORDS) target[column * (rows / WORDS) + down] = value;
    }
}
