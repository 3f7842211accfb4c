// The arrays of CSR, shared out by entries and not by rows. Neighbouring threads multiply adjacent entries, whatever
// their rows, into shared memory. Then a thread sums each row's piece from there.
#version 450
#include "sparse.glsl"
#include "tiles.glsl"

layout(binding = 4) restrict readonly buffer Starts { uint starts[]; };

const uint TILE = WORKGROUP * PER_THREAD;
shared float products[TILE];

void main() {
    uint tile = group_index(), first = tile * TILE;
    if (tile >= tile_count) return;
    for (uint turn = 0; turn < PER_THREAD; turn++) {
        uint place = turn * WORKGROUP + gl_LocalInvocationIndex, i = min(first + place, entries - 1);
        products[place] = values[i] * x[columns[i]];
    }
    barrier();
    uint open_row = tiles[tile + 1].first_row;
    for (uint row = tiles[tile].first_row + gl_LocalInvocationIndex; row <= open_row && row < rows; row += WORKGROUP) {
        float sum = 0;
        for (uint i = max(starts[row], first), end = min(starts[row + 1], first + TILE); i < end; i++)
            sum += products[i - first];
        if (row == open_row) carries[tile] = sum;
        else y[row] = sum;
    }
}
