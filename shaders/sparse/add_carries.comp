// A thread a tile. Of the tiles that carry into one row, the first adds all their carries, so no atomics are needed.
#version 450
#include "sparse.glsl"
#include "tiles.glsl"

void main() {
    uint tile = thread_index();
    if (tile >= tile_count) return;
    uint row = tiles[tile + 1].first_row;
    if (row == rows || (tile > 0 && tiles[tile].first_row == row)) return;
    float sum = y[row] + carries[tile];
    for (tile++; tiles[tile + 1].first_row == row; tile++) sum += carries[tile];
    y[row] = sum;
}
