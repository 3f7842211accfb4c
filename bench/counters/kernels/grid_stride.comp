// Each thread sums K words that are a grid apart, so that every request is dense.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint sum = 0;
    for (uint j = 0; j < K; j++) sum += source[j * (N / K) + i];
    target[i] = sum;
}
