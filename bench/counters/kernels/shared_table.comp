// Looks random places up in a shared table of elements of 4 to 16 bytes.
#version 450
#include "../glsl.h"

shared TYPE entries[256];

KERNEL(TYPE, TYPE) {
    uint i = gl_GlobalInvocationID.x;
    entries[gl_LocalInvocationID.x] = source[gl_LocalInvocationID.x];
    barrier();
    uint key = gml_mix(table[i]);
    for (uint j = 0; j < 4; j++) target[j * (N / 16) + i] = entries[(key >> (8 * j)) % 256];
}
