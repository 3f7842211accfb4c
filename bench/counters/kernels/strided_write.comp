// Lanes write words that are K apart, so that sectors are only partly written.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[i * K] = source[i];
}
