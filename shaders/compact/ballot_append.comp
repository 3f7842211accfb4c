// A ballot tells each lane how many lanes before it keep their word. One lane then reserves places for the whole
// subgroup with a single atomic. Subgroups still arrive in any order.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, below; };
layout(binding = 0) readonly buffer In { uint words[]; };
layout(binding = 1) writeonly buffer Out { uint kept[]; };
layout(binding = 2) buffer Count { uint kept_count; };

void main() {
    uint i = thread_index();
    uint word = i < count ? words[i] : below;
    uvec4 kept_lanes = subgroupBallot(word < below);
    uint places = subgroupBallotBitCount(kept_lanes), first = 0;
    if (subgroupElect() && places > 0) first = atomicAdd(kept_count, places);
    uint place = subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(kept_lanes);
    if (word < below) kept[place] = word;
}
