// Nested loops whose lengths differ from lane to lane, over columns: the lanes that are left read side by side.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint key = gml_mix(source[i]), sum = 0;
    ONE_TURN_AT_A_TIME
    for (uint outer = 0; outer <= key % 4; outer++) {
        ONE_TURN_AT_A_TIME
        for (uint inner = 0; inner <= (key >> (2 + 2 * outer)) % 4; inner++)
            sum += table[(4 * outer + inner) * (N / 16) + i];
    }
    target[i] = sum;
}
