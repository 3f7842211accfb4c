// Reads rows and writes columns.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    target[x * SIDE + y] = source[y * SIDE + x];
}
