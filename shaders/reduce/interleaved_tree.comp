// A tree in shared memory that adds neighbours first. The threads that still work are every 2nd, every 4th and so
// on, so each subgroup keeps running for ever fewer lanes.
#version 450
#include "tile.glsl"

shared Value tree[WORKGROUP];

void store_workgroup_sum(Value own) {
    uint thread = gl_LocalInvocationIndex;
    tree[thread] = own;
    for (uint distance = 1; distance < WORKGROUP; distance *= 2) {
        barrier();
        if (thread % (2 * distance) == 0) tree[thread] += tree[thread + distance];
    }
    if (thread == 0) sums[group_index()] = tree[0];
}
