// Each subgroup loads its matrices straight from global memory. A matrix is a few short pieces of rows that lie n
// halves apart, so one load touches many cache lines, and subgroups share what they load only through L1.
#version 450
#include "tensor.glsl"

void main() {
    if (!start_tile()) return;
    for (uint k = 0; k < n; k += K) {
        MatrixA left[ROWS / M];
        EACH(i, ROWS / M) {
            uint row = min(tile_row + patch_row + i * M, n - M);
            coopMatLoad(left[i], a, (row * n + k) / 8, n / 8, BY_ROW);
        }
        EACH(j, COLUMNS / N) {
            uint column = min(tile_column + patch_column + j * N, n - N);
            MatrixB right;
#ifdef B_BY_row
            coopMatLoad(right, b, (k * n + column) / 8, n / 8, BY_ROW);
#else
            coopMatLoad(right, b, (column * n + k) / 8, n / 8, BY_COLUMN);
#endif
            EACH(i, ROWS / M) sums[i][j] = coopMatMulAdd(left[i], right, sums[i][j]);
        }
    }
    store_sums();
}
