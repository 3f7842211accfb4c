// Counts the lanes of each subgroup, for a driver that cannot be told how many to use. A compiler may give a shader
// that needs many registers fewer lanes, so this one can keep LIVE_VALUES of them busy.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 0) buffer Found { uint sizes, sink; }; // `sizes` gathers every count as bits

void main() {
    uint values[LIVE_VALUES];
    [[unroll]] for (uint i = 0; i < LIVE_VALUES; i++) values[i] = gl_LocalInvocationIndex + i;
    [[dont_unroll]] for (uint round = 0; round < gl_NumWorkGroups.x; round++)
        [[unroll]] for (uint i = 0; i < LIVE_VALUES; i++) values[i] = values[i] * values[(i + 1) % LIVE_VALUES] + 1;
    atomicXor(sink, values[0]);

    uint lanes = subgroupBallotBitCount(subgroupBallot(true));
    bool agrees = lanes == gl_SubgroupSize && lanes * gl_NumSubgroups == WORKGROUP && gl_SubgroupInvocationID < lanes;
    atomicOr(sizes, agrees ? lanes : ~0u);
}
