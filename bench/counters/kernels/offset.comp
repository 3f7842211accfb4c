// A copy whose reads are shifted by FROM words, and its writes by TO, so that requests straddle sectors.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    target[(i + TO) % N] = source[(i + FROM) % N];
}
