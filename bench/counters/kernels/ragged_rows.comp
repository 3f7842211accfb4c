// Each thread sums a row of 0 to 15 words, and the rows lie one after another.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint count = gml_mix(source[i]) % 16, sum = 0;
    ONE_TURN_AT_A_TIME
    for (uint j = 0; j < count; j++) sum += table[i * 16 + j];
    target[i] = sum;
}
