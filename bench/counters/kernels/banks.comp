// Lanes read shared words that are K apart, many times.
#version 450
#include "../glsl.h"

shared uint tile[1024];

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x, sum = 0;
    for (uint j = 0; j < 4; j++) tile[j * 256 + lane] = source[j * (N / 4) + i];
    barrier();
    for (uint j = 0; j < 32; j++) sum += tile[(lane * K + j * 33) % 1024];
    target[i] = sum;
}
