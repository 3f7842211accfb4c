// Follows a chain of four random links through the table.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint at = source[i];
    for (uint j = 0; j < 4; j++) at = table[gml_mix(at + j) % N];
    target[i] = at;
}
