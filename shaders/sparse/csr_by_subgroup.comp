// The same arrays, but a subgroup walks one row, so its lanes read adjacent entries. A row shorter than the subgroup
// leaves lanes idle, and every row pays for a sum across the lanes.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "sparse.glsl"
#include "walk.glsl"

layout(push_constant) uniform Push { uint rows; };
layout(binding = 4) restrict readonly buffer Starts { uint starts[]; };

void main() {
    uint row = group_index() * (WORKGROUP / SUBGROUP_SIZE) + gl_SubgroupID, lane = gl_SubgroupInvocationID;
    if (row >= rows) return;
    float sum = subgroupAdd(walk(starts[row] + lane, starts[row + 1], SUBGROUP_SIZE));
    if (lane == 0) y[row] = sum;
}
