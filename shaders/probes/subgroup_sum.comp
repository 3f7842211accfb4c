// A workgroup makes one sum: subgroupAdd first, then the subgroups' sums in order. The device chooses the size of a
// subgroup and the order within it, so the bits may repeat on one device and still differ on the next.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "probe.glsl"

shared float partial_sums[WORKGROUP];

void main() {
    if (group_index() >= GML_PROBE_RESULTS) return;
    float partial = subgroupAdd(x[thread_index()]);
    if (subgroupElect()) partial_sums[gl_SubgroupID] = partial;
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    precise float sum = 0;
    for (uint k = 0; k < gl_NumSubgroups; k++) sum += partial_sums[k];
    results[group_index()] = sum;
}
