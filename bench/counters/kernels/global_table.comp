// Looks each byte of a word up in a table of 256 words, which stays in the first cache.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint key = gml_mix(source[i]), sum = 0;
    for (uint j = 0; j < 32; j += 8) sum += table[(key >> j) % 256];
    target[i] = sum;
}
