// A binary search for random keys. Lanes share the top of the tree, and part further down.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint key = gml_mix(source[i]) % N, at = 0;
    for (uint reach = N / 2; reach > 0; reach /= 2)
        if (table[at + reach] <= key) at += reach;
    target[i] = at;
}
