// A thread adds one element. Neighbouring threads touch neighbouring words, and there are n * n threads to hide the
// memory's latency behind.
#version 450
#include "matrix.glsl"

layout(local_size_x = 16, local_size_y = DEFAULT_WORKGROUP / 16) in;

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (row < n && column < n) c[row * n + column] = a[row * n + column] + b[row * n + column];
}
