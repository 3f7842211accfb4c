// Half of the lanes, at random, return early, and the others part at a branch.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint key = gml_mix(source[i]);
    if (key % 2 == 0) return;
    if (key % 8 == 1) key += table[i];
    target[i] = key;
}
