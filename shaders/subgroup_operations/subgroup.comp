// A team is a subgroup, pinned to LANES lanes. Values move from register to register, with no address and no barrier.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_basic : require
#if OPERATION_ballot || OPERATION_broadcast
#extension GL_KHR_shader_subgroup_ballot : require
#elif OPERATION_vote
#extension GL_KHR_shader_subgroup_vote : require
#elif OPERATION_shuffle
#extension GL_KHR_shader_subgroup_shuffle : require
#elif OPERATION_add || OPERATION_scan
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#include "rounds.glsl"

uint operate(uint value, uint round) {
#if OPERATION_ballot
    uvec4 bits = subgroupBallot(int(value) < 0);
    return bits.x + bits.y + bits.z + bits.w;
#elif OPERATION_vote
    return uint(subgroupAny(value < GML_RARE(LANES)));
#elif OPERATION_broadcast
    return subgroupBroadcast(value, LANES - 1);
#elif OPERATION_shuffle
    return subgroupShuffle(value, (value >> 24) % LANES);
#elif OPERATION_add
    return subgroupAdd(value);
#elif OPERATION_scan
    return subgroupInclusiveAdd(value);
#else
    return 0; // the control: a round's own arithmetic
#endif
}

void main() { play_rounds(gl_SubgroupID * LANES + gl_SubgroupInvocationID); }
