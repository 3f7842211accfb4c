// Writes runs of RUN words to random places, none of them twice.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[gml_shuffle(source[i] / RUN, findMSB(N / RUN), 1U) * RUN + i % RUN] = i;
}
