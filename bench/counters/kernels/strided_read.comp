// Lanes read words that are K apart.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[i] = source[i * K];
}
