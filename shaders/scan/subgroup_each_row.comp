// The same rows as in the shared-memory scans, as wide as the workgroup, but each subgroup scans its part of a row in
// registers. That leaves two barriers a row.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
#include "across_subgroups.glsl"

uint sum_of_earlier_threads(uint own) {
    uint through = subgroupInclusiveAdd(own);
    return sum_of_earlier_subgroups(through) + through - own;
}

#include "tile.glsl"

// Vulkan does not say how gl_LocalInvocationIndex maps to lanes, so the order comes from the lanes themselves.
void main() { scan_tile(gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID); }
