// A workgroup computes TILE_ROWS x TILE_COLUMNS elements, and each thread keeps ROWS x COLUMNS of them in registers. So
// ROWS + COLUMNS loaded words feed ROWS * COLUMNS multiply-adds, and arithmetic becomes the limit.
//
// The inner dimension goes by in panels of DEPTH. While one panel is multiplied from shared memory, the next is on its
// way from global memory to a second buffer, so a panel costs one barrier. The panel of a is stored transposed, so that
// both operands are read as vectors. ALIGNED says that n is a multiple of 4, as it must be for f16.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if ALIGNED
#define PACKET VECTOR
#endif
#ifdef TYPE_f16
#define OPERAND uvec2
#define WIDEN(halves) vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y))
#else
#define WIDEN(words) words
#endif
#define WORKGROUP (TILE_ROWS / ROWS * TILE_COLUMNS / COLUMNS)
#include "matrix.glsl"

layout(local_size_x = WORKGROUP) in;

#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

const uint ACROSS = TILE_COLUMNS / COLUMNS, DOWN = TILE_ROWS / ROWS; // threads
// The rest count vectors. The padding of a spreads its transposing stores over the banks.
const uint A_LOADS = TILE_ROWS * DEPTH / 4 / WORKGROUP, B_LOADS = TILE_COLUMNS * DEPTH / 4 / WORKGROUP;
const uint A_PITCH = TILE_ROWS / 4 + 1, B_PITCH = TILE_COLUMNS / 4;
const uint B_START = DEPTH * A_PITCH, PANEL = B_START + DEPTH * B_PITCH;

shared VECTOR panels[2 * PANEL];

uint x, y, first_row, first_column;
VECTOR a_factors[2][ROWS / 4], b_factors[2][COLUMNS / 4];
VECTOR sums[ROWS][COLUMNS / 4];

// The last panel may be partial. It goes first, padded with zeros, so that the main loop checks no bounds. Rows and
// columns past the edge repeat the last ones, and are never stored.
#if ALIGNED
#include "panels_by_vector.glsl"
#else
#include "panels_by_word.glsl"
#endif

// A thread's vectors are interleaved with its neighbours', so that together they read adjacent banks.
void read_factors(uint panel, uint k) {
    EACH(i, ROWS / 4) a_factors[k % 2][i] = panels[panel + y + (k * A_PITCH + i * DOWN)];
    EACH(j, COLUMNS / 4) b_factors[k % 2][j] = panels[panel + x + (B_START + k * B_PITCH + j * ACROSS)];
}

// Along one row and back the next: each multiply-add shares a factor with the one before, which saves a register read.
void accumulate(uint k) {
    EACH(i, ROWS) EACH(step, COLUMNS) {
        uint j = i % 2 == 0 ? step : COLUMNS - 1 - step;
        sums[i][j / 4][j % 4] += a_factors[k % 2][i / 4][i % 4] * b_factors[k % 2][j / 4][j % 4];
    }
}

void store_sums() {
    EACH(i, ROWS) EACH(j, COLUMNS / 4)
        store_vector(first_row + (i / 4 * DOWN + y) * 4 + i % 4, j * ACROSS + x, sums[i][j]);
}

void main() {
    // Four neighbouring threads form a 2 x 2 block, so that each vector read from shared memory serves a pair of them.
    uint thread = gl_LocalInvocationIndex;
    x = thread / 4 % (ACROSS / 2) * 2 + thread % 2;
    y = thread / (2 * ACROSS) * 2 + thread / 2 % 2;
    first_row = gl_WorkGroupID.y * TILE_ROWS;
    first_column = gl_WorkGroupID.x * TILE_COLUMNS;
    EACH(i, ROWS) EACH(j, COLUMNS / 4) sums[i][j] = VECTOR(0);

    uint last = (n - 1) / DEPTH, panel = 0;
    fetch_last_panel(last * DEPTH);
    share_fetched(panel);
    barrier();
    read_factors(panel, 0);
    [[dont_unroll]] for (uint step = 0; step <= last; step++) {
        if (step < last) fetch_next_panel();
        EACH(k, DEPTH - 1) {
            read_factors(panel, k + 1);
            accumulate(k);
        }
        panel = PANEL - panel;
        share_fetched(panel);
        barrier();
        // The panel's last products hide the wait for the next one's first factors.
        read_factors(panel, 0);
        accumulate(DEPTH - 1);
    }
    store_sums();
}
