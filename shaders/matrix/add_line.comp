// A thread adds one row or one column, so there are only n threads. With columns, neighbouring threads touch
// neighbouring words. With rows they are n words apart, but a thread's next words are already in the cache. A thread
// loads BATCH elements before it stores any: so few threads need that to keep the memory busy.
#version 450
#include "matrix.glsl"

layout(local_size_x = 16) in;

uint element(uint line, uint along) { return BY_ROW == 1 ? line * n + along : along * n + line; }

void main() {
    uint line = gl_GlobalInvocationID.x, along = 0;
    if (line >= n) return;
    for (; along + BATCH <= n; along += BATCH) {
        SCALAR sums[BATCH];
        for (uint i = 0; i < BATCH; i++) sums[i] = a[element(line, along + i)] + b[element(line, along + i)];
        for (uint i = 0; i < BATCH; i++) c[element(line, along + i)] = sums[i];
    }
    for (; along < n; along++) c[element(line, along)] = a[element(line, along)] + b[element(line, along)];
}
