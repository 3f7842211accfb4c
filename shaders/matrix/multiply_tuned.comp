// A workgroup computes TILE_ROWS x TILE_COLUMNS elements, and each thread keeps ROWS x COLUMNS of them in registers. So
// ROWS + COLUMNS loaded words feed ROWS * COLUMNS multiply-adds, and arithmetic becomes the limit.
//
// The inner dimension goes by in panels of DEPTH. While one panel is multiplied from shared memory, the next is on its
// way from global memory to a second buffer, so a panel costs one barrier. The panel of a is stored transposed, so that
// both operands are read as vectors. ALIGNED says that n is a multiple of 4.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if ALIGNED
#define PACKET VECTOR
#endif
#define WORKGROUP (TILE_ROWS / ROWS * TILE_COLUMNS / COLUMNS)
#include "matrix.glsl"

layout(local_size_x = WORKGROUP) in;

#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

#if ALIGNED
const uint PACKET_WORDS = 4;
#define LOAD(m, at, words) m[at]
#else
const uint PACKET_WORDS = 1;
#define WORD(m, at, words, i) (i < (words) ? m[at + i] : SCALAR(0))
#define LOAD(m, at, words) VECTOR(m[at], WORD(m, at, words, 1), WORD(m, at, words, 2), WORD(m, at, words, 3))
#endif

const uint ACROSS = TILE_COLUMNS / COLUMNS, DOWN = TILE_ROWS / ROWS; // threads
// The rest count vectors. The padding of a spreads its transposing stores over the banks.
const uint A_LOADS = TILE_ROWS * DEPTH / 4 / WORKGROUP, B_LOADS = TILE_COLUMNS * DEPTH / 4 / WORKGROUP;
const uint A_PITCH = TILE_ROWS / 4 + 1, B_PITCH = TILE_COLUMNS / 4;
const uint B_START = DEPTH * A_PITCH, PANEL = B_START + DEPTH * B_PITCH;

shared VECTOR panels[2 * PANEL];

uint x, y, first_row, first_column;
uint a_from[A_LOADS], b_from[B_LOADS];
VECTOR a_fetched[A_LOADS], b_fetched[B_LOADS];
VECTOR a_factors[2][ROWS / 4], b_factors[2][COLUMNS / 4];
VECTOR sums[ROWS][COLUMNS / 4];

// The last panel may be partial. It goes first, padded with zeros, so that the main loop checks no bounds. Rows and
// columns past the edge repeat the last ones, and are never stored.
void fetch_last_panel(uint start) {
    EACH(i, A_LOADS) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex;
        uint row = min(first_row + load / (DEPTH / 4), n - 1), k = load % (DEPTH / 4) * 4;
        a_from[i] = (row * n + k) / PACKET_WORDS;
        a_fetched[i] = start + k < n ? LOAD(a, a_from[i] + start / PACKET_WORDS, n - start - k) : VECTOR(0);
    }
    EACH(i, B_LOADS) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex;
        uint k = load / B_PITCH, column = min(first_column + load % B_PITCH * 4, n - PACKET_WORDS);
        b_from[i] = (k * n + column) / PACKET_WORDS;
        b_fetched[i] = start + k < n ? LOAD(b, b_from[i] + start * n / PACKET_WORDS, n - column) : VECTOR(0);
    }
}

// A vector of b may run over the end of its row, but these panels never hold the last row.
void fetch_next_panel() {
    EACH(i, A_LOADS) a_fetched[i] = LOAD(a, a_from[i], 4);
    EACH(i, B_LOADS) b_fetched[i] = LOAD(b, b_from[i], 4);
    EACH(i, A_LOADS) a_from[i] += DEPTH / PACKET_WORDS;
    EACH(i, B_LOADS) b_from[i] += DEPTH / PACKET_WORDS * n;
}

void share_fetched(uint panel) {
    uint row = gl_LocalInvocationIndex / (DEPTH / 4), k = gl_LocalInvocationIndex % (DEPTH / 4) * 4;
    EACH(i, A_LOADS) EACH(j, 4)
        panels[panel + k * A_PITCH + row / 4 + (j * A_PITCH + i * WORKGROUP / DEPTH)][row % 4] = a_fetched[i][j];
    EACH(i, B_LOADS) panels[panel + gl_LocalInvocationIndex + (B_START + i * WORKGROUP)] = b_fetched[i];
}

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
    EACH(i, ROWS) EACH(j, COLUMNS / 4) {
        uint row = first_row + (i / 4 * DOWN + y) * 4 + i % 4, column = first_column + (j * ACROSS + x) * 4;
#if ALIGNED
        // Stored as they are, the sums would be tied to adjacent registers. An opaque factor of 1 frees them.
        if (row < n && column < n) c[(row * n + column) / 4] = sums[i][j] * SCALAR(min(n, 1));
#else
        EACH(word, 4) if (row < n && column + word < n) c[row * n + column + word] = sums[i][j][word];
#endif
    }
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
