// Shared tiles as a pipeline. The next panel is on its way from global memory to registers while this one is
// multiplied, and a step's matrices are loaded from shared memory one step before they are used. Two deep panels would
// not fit, so a compute unit relies on its second workgroup to cover the barriers.
//
// A panel's matrices lie side by side in a few long lines, so one vector of padding a line keeps both the loads and the
// stores free of bank conflicts.
#version 450
#include "tensor.glsl"

const uint STEPS = DEPTH / K, VECTORS = DEPTH / 8;
const uint A_LOADS = TILE_ROWS * VECTORS / WORKGROUP, B_LOADS = TILE_COLUMNS * VECTORS / WORKGROUP;
const uint A_WIDTH = TILE_ROWS / M * VECTORS;
#ifdef B_BY_row
const uint B_LINES = DEPTH, B_WIDTH = TILE_COLUMNS / 8;
#else
const uint B_LINES = N, B_WIDTH = TILE_COLUMNS / N * VECTORS;
#endif
const uint A_PITCH = A_WIDTH + 1, B_PITCH = B_WIDTH + 1, B_START = M * A_PITCH, PANEL = B_START + B_LINES * B_PITCH;
const uint STRIP_WIDTH = COLUMNS / 4, STRIP_PITCH = STRIP_WIDTH + 2;
const uint STRIPS = WORKGROUP / SUBGROUP_SIZE * M * STRIP_PITCH;

shared uvec4 panel[PANEL > STRIPS ? PANEL : STRIPS];

uint a_from, b_from;
uvec4 a_fetched[A_LOADS], b_fetched[B_LOADS];
MatrixA left[2][ROWS / M];
MatrixB right[2][COLUMNS / N];

uint source_along_k(uint first, uint lines, uint width) {
    uint thread = gl_LocalInvocationIndex;
    return (first + thread % width / VECTORS * lines + thread / width) * (n / 8) + thread % VECTORS;
}

void find_sources() {
    a_from = source_along_k(tile_row, M, A_WIDTH);
#ifdef B_BY_row
    b_from = gl_LocalInvocationIndex / B_WIDTH * (n / 8) + tile_column / 8 + gl_LocalInvocationIndex % B_WIDTH;
#else
    b_from = source_along_k(tile_column, N, B_WIDTH);
#endif
}

// The last panel is fetched twice, which is cheaper than a branch around the loads.
void fetch(bool has_next) {
    EACH(i, A_LOADS) a_fetched[i] = a[a_from + i * (WORKGROUP / A_WIDTH) * (n / 8)];
    EACH(i, B_LOADS) b_fetched[i] = b[b_from + i * (WORKGROUP / B_WIDTH) * (n / 8)];
    a_from += has_next ? VECTORS : 0;
#ifdef B_BY_row
    b_from += has_next ? VECTORS * n : 0;
#else
    b_from += has_next ? VECTORS : 0;
#endif
}

void share_fetched() {
    uint thread = gl_LocalInvocationIndex;
    EACH(i, A_LOADS) panel[thread + thread / A_WIDTH + i * (WORKGROUP / A_WIDTH * A_PITCH)] = a_fetched[i];
    EACH(i, B_LOADS) panel[thread + thread / B_WIDTH + (B_START + i * (WORKGROUP / B_WIDTH * B_PITCH))] = b_fetched[i];
}

void load_matrices(uint step) {
    uint at = patch_row / M * VECTORS;
    EACH(i, ROWS / M) coopMatLoad(left[step % 2][i], panel, at + (i * VECTORS + step * K / 8), A_PITCH, BY_ROW);
#ifdef B_BY_row
    at = B_START + patch_column / 8;
    EACH(j, COLUMNS / N) coopMatLoad(right[step % 2][j], panel, at + (step * K * B_PITCH + j * N / 8), B_PITCH, BY_ROW);
#else
    at = B_START + patch_column / N * VECTORS;
    EACH(j, COLUMNS / N) coopMatLoad(right[step % 2][j], panel, at + (j * VECTORS + step * K / 8), B_PITCH, BY_COLUMN);
#endif
}

// Along one row and back the next, so that each product shares a factor with the one before.
void accumulate(uint step) {
    EACH(i, ROWS / M) EACH(along, COLUMNS / N) {
        uint j = i % 2 == 0 ? along : COLUMNS / N - 1 - along;
        sums[i][j] = coopMatMulAdd(left[step % 2][i], right[step % 2][j], sums[i][j]);
    }
}

// A matrix that is stored straight to memory goes a word at a time, in half-filled sectors. So the sums pass through
// shared memory, a strip of M rows at a time, and leave as whole lines.
void store_strips(bool stores) {
    uint strip = gl_SubgroupID * M * STRIP_PITCH;
    uint corner = (tile_row + patch_row) * (n / 4) + (tile_column + patch_column) / 4;
    EACH(i, ROWS / M) {
        EACH(j, COLUMNS / N) coopMatStore(sums[i][j], panel, strip + j * N / 4, STRIP_PITCH, BY_ROW);
        subgroupBarrier();
        EACH(turn, (M * STRIP_WIDTH + SUBGROUP_SIZE - 1) / SUBGROUP_SIZE) {
            uint place = turn * SUBGROUP_SIZE + gl_SubgroupInvocationID;
            uint row = place / STRIP_WIDTH, vector = place % STRIP_WIDTH;
            if (stores && (M * STRIP_WIDTH >= SUBGROUP_SIZE || row < M))
                c[corner + (i * M + row) * (n / 4) + vector] = panel[strip + row * STRIP_PITCH + vector];
        }
        subgroupBarrier();
    }
}

void main() {
    if (!start_tile()) return;
    // A tile that would cross an edge moves back inside, and leaves the patches that it then shares to its neighbour.
    uvec2 own = uvec2(tile_row, tile_column);
    tile_row = min(tile_row, n - TILE_ROWS);
    tile_column = min(tile_column, n - TILE_COLUMNS);
    bool stores = tile_row + patch_row >= own.x && tile_column + patch_column >= own.y;
    find_sources();
    fetch(DEPTH < n);
    share_fetched();
    // A panel's last step waits for the next turn, where it covers the first loads. Before the first there are zeros.
    EACH(i, ROWS / M) left[1][i] = MatrixA(0);
    EACH(j, COLUMNS / N) right[1][j] = MatrixB(0);
    barrier();
    [[dont_unroll]] for (uint start = 0; start < n; start += DEPTH) {
        fetch(start + 2 * DEPTH < n);
        load_matrices(0);
        accumulate(STEPS - 1);
        EACH(step, STEPS - 1) {
            load_matrices(step + 1);
            accumulate(step);
        }
        barrier();
        share_fetched();
        barrier();
    }
    accumulate(STEPS - 1);
    store_strips(stores);
}
