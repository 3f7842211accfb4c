// Reads runs of RUN words from random places in one PART-th of the table.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[i] = table[(gml_mix(source[i] / RUN) * RUN + i % RUN) % (N / PART)];
}
