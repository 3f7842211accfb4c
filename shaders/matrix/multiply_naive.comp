// A thread computes one element from a row of a and a column of b: two global loads for each multiply-add. Only the
// cache lets the threads of a BLOCK x BLOCK workgroup share them.
#version 450
#include "matrix.glsl"

layout(local_size_x = BLOCK, local_size_y = BLOCK) in;

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (row >= n || column >= n) return;
    SCALAR sum = 0;
    for (uint k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
