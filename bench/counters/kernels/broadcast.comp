// Each K lanes read the same word, from the end of the buffer backwards.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[i] = source[N - 1 - i / K];
}
