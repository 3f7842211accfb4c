// Each subgroup scans its lanes in registers. Only the subgroups' totals go through shared memory, so one barrier
// does the work of log n.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"

shared uint totals[WORKGROUP / SUBGROUP_SIZE];

uint sum_of_earlier_threads(uint own) {
    uint before = subgroupExclusiveAdd(own);
    if (gl_SubgroupInvocationID == SUBGROUP_SIZE - 1) totals[gl_SubgroupID] = before + own;
    barrier();
    uint earlier = 0;
    for (uint i = gl_SubgroupInvocationID; i < gl_SubgroupID; i += SUBGROUP_SIZE) earlier += totals[i];
    return before + subgroupAdd(earlier);
}

#include "tile.glsl"

// Vulkan does not say how gl_LocalInvocationIndex maps to lanes, so the order comes from the lanes themselves.
void main() { scan_tile(gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID); }
