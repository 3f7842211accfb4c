// A prefix sum of 256 words that doubles its reach at each step.
#version 450
#include "../glsl.h"

shared uint sums[256];

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x, sum = source[i];
    ONE_TURN_AT_A_TIME
    for (uint reach = 1; reach < 256; reach *= 2) {
        sums[lane] = sum;
        barrier();
        if (lane >= reach) sum += sums[lane - reach];
        barrier();
    }
    target[i] = sum;
}
