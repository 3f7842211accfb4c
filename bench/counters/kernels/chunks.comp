// Each thread sums K words of its own. Its later loads find their sectors in the first cache.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint sum = 0;
    ONE_TURN_AT_A_TIME
    for (uint j = 0; j < K; j++) sum += source[i * K + j];
    target[i] = sum;
}
