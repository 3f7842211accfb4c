// A workgroup stages a BLOCK x BLOCK tile of a and of b in shared memory, a word a thread, which divides the global
// loads by BLOCK. Each multiply-add still takes two loads, now from shared memory.
#version 450
#include "matrix.glsl"

layout(local_size_x = BLOCK, local_size_y = BLOCK) in;

shared SCALAR a_tile[BLOCK][BLOCK], b_tile[BLOCK][BLOCK];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    SCALAR sum = 0;
    for (uint start = 0; start < n; start += BLOCK) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        barrier();
        for (uint k = 0; k < BLOCK; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
