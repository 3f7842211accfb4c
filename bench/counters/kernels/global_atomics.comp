// Adds to random counters in one PART-th of the target.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    atomicAdd(target[gml_mix(source[i]) % (N / PART)], i);
}
