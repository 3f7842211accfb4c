// Adds weights into K shared bins, and then each bin to a global one.
#version 450
#include "../glsl.h"

shared uint bins[256];

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x;
    bins[lane] = 0;
    barrier();
    for (uint j = 0; j < 8; j++) {
        uint weight = source[j * (N / 8) + i];
        atomicAdd(bins[gml_mix(weight) % K], weight);
    }
    barrier();
    if (lane < K) atomicAdd(target[gl_WorkGroupID.x % 64 * 256 + lane], bins[lane]);
}
