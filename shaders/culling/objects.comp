// Tests objects against the six planes, and writes a bit for each. Neighbouring threads load neighbouring objects,
// so the kernel streams: its time is that of reading 16 bytes an object, whatever the camera sees.
//
// With LISTED it reads only the clusters that clusters.comp could not decide, each a run of CLUSTER objects.
#version 450
#define BALLOTS (HAS_SUBGROUP_BALLOT && HAS_FIXED_SUBGROUPS)
#if BALLOTS
#extension GL_KHR_shader_subgroup_ballot : require
#endif
#include "common.glsl"
#include "frustum.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { vec4 planes[6]; uint count; };
layout(binding = 0) readonly buffer Objects { uvec4 objects[]; };
layout(binding = 1) writeonly buffer Visible { uint visible[]; };

#if LISTED
layout(binding = 2) readonly buffer Undecided { uint undecided_count, undecided[]; };
uint object_at(uint at) { return at / CLUSTER < undecided_count ? undecided[at / CLUSTER] * CLUSTER + at % CLUSTER : count; }
#else
uint object_at(uint at) { return at; }
#endif

const uint PER_THREAD = TILE / WORKGROUP;
shared uint bits[TILE / 32];

void main() {
#if BALLOTS
    uint lane = gl_SubgroupInvocationID, thread = gl_SubgroupID * SUBGROUP_SIZE + lane;
#else
    uint thread = gl_LocalInvocationIndex;
#endif
    uint first = group_index() * TILE;
    if (thread < TILE / 32) bits[thread] = 0;
    barrier();

    bool seen[PER_THREAD];
    for (uint k = 0; k < PER_THREAD; k++) {
        uint index = object_at(first + k * WORKGROUP + thread);
        seen[k] = is_visible(objects[min(index, count - 1)], planes) && index < count;
    }
    for (uint k = 0; k < PER_THREAD; k++) {
        uint at = k * WORKGROUP + thread;
#if BALLOTS
        uvec4 ballot = subgroupBallot(seen[k]);
        if (lane % 32 == 0) atomicOr(bits[at / 32], ballot[lane / 32] << at % 32);
#else
        if (seen[k]) atomicOr(bits[at / 32], 1u << at % 32);
#endif
    }
    barrier();

    if (thread >= TILE / 32) return;
    uint index = object_at(first + 32 * thread);
    if (index < count) visible[index / 32] = bits[thread];
}
