// The workgroup copies a panel of a and of b to shared memory, 16 bytes a thread, and its subgroups load their matrices
// from there. A matrix is read 16 bytes from each of eight lines at a time. With PADDING 0 the lines are a power of two
// apart and meet in the same banks; one vector of padding moves each line on to the next four banks.
#version 450
#include "tensor.glsl"

#ifdef B_BY_row
const uint B_LINES = DEPTH, B_WIDTH = TILE_COLUMNS / 8;
#else
const uint B_LINES = TILE_COLUMNS, B_WIDTH = DEPTH / 8;
#endif
const uint A_WIDTH = DEPTH / 8;
const uint A_PITCH = A_WIDTH + PADDING, B_PITCH = B_WIDTH + PADDING;

shared uvec4 a_panel[TILE_ROWS * A_PITCH], b_panel[B_LINES * B_PITCH];

// Lines and vectors past the edge repeat the last ones, and their sums are never stored.
uint vector_at(uint line, uint vector) { return min(line, n - 1) * (n / 8) + min(vector, n / 8 - 1); }

void copy_panels(uint start) {
    EACH(i, TILE_ROWS * A_WIDTH / WORKGROUP) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex, line = load / A_WIDTH, vector = load % A_WIDTH;
        a_panel[line * A_PITCH + vector] = a[vector_at(tile_row + line, start / 8 + vector)];
    }
    EACH(i, B_LINES * B_WIDTH / WORKGROUP) {
        uint load = i * WORKGROUP + gl_LocalInvocationIndex, line = load / B_WIDTH, vector = load % B_WIDTH;
#ifdef B_BY_row
        b_panel[line * B_PITCH + vector] = b[vector_at(start + line, tile_column / 8 + vector)];
#else
        b_panel[line * B_PITCH + vector] = b[vector_at(tile_column + line, start / 8 + vector)];
#endif
    }
}

void multiply_panels(uint k) {
    MatrixA left[ROWS / M];
    EACH(i, ROWS / M) coopMatLoad(left[i], a_panel, (patch_row + i * M) * A_PITCH + k / 8, A_PITCH, BY_ROW);
    EACH(j, COLUMNS / N) {
        MatrixB right;
#ifdef B_BY_row
        coopMatLoad(right, b_panel, k * B_PITCH + (patch_column + j * N) / 8, B_PITCH, BY_ROW);
#else
        coopMatLoad(right, b_panel, (patch_column + j * N) * B_PITCH + k / 8, B_PITCH, BY_COLUMN);
#endif
        EACH(i, ROWS / M) sums[i][j] = coopMatMulAdd(left[i], right, sums[i][j]);
    }
}

void main() {
    if (!start_tile()) return;
    for (uint start = 0; start < n; start += DEPTH) {
        copy_panels(start);
        barrier();
        EACH(step, DEPTH / K) multiply_panels(step * K);
        barrier();
    }
    store_sums();
}
