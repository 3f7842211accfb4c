// Multiplies matrices of a side of SIDE / 8 through shared tiles of 16 by 16, whose loads are broadcasts.
#version 450
#include "../glsl.h"

shared uint a[256], b[256];

KERNEL(uint, uint) {
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    uint side = SIDE / 8, column = gl_LocalInvocationID.x, row = gl_LocalInvocationID.y, sum = 0;
    for (uint first = 0; first < side; first += 16) {
        a[row * 16 + column] = source[y * side + first + column];
        b[row * 16 + column] = table[(first + row) * side + x];
        barrier();
        ONE_TURN_AT_A_TIME
        for (uint j = 0; j < 16; j++) sum += a[row * 16 + j] * b[j * 16 + column];
        barrier();
    }
    target[y * side + x] = sum;
}
