// Sums 256 words in a shared tree. With SPREAD, the active lanes move apart at each level and meet in fewer banks.
#version 450
#include "../glsl.h"

shared uint tree[256];

KERNEL(uint, uint) {
    uint i = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x;
    tree[lane] = source[i];
    barrier();
    ONE_TURN_AT_A_TIME
    for (uint pairs = 128; pairs > 0; pairs /= 2) {
        uint at = SPREAD == 1 ? lane * (256 / pairs) : lane, distance = SPREAD == 1 ? 128 / pairs : pairs;
        if (lane < pairs) tree[at] += tree[at + distance];
        barrier();
    }
    if (lane == 0) target[gl_WorkGroupID.x] = tree[0];
}
