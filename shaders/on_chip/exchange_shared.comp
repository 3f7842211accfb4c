// A thread does a fixed amount of arithmetic, and stops EXCHANGES times to read its neighbour's word from shared
// memory. The neighbour is in the same subgroup, so either barrier is enough: the two forms differ only in who waits.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if SUBGROUP_BARRIER
#extension GL_KHR_shader_subgroup_basic : require
#endif
#include "common.glsl"
#include "random.h"
#include "on_chip.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed; };
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };

// Two copies in turn, so that one barrier an exchange is enough.
shared uint words[2][WORKGROUP];

void main() {
#if SUBGROUP_BARRIER
    uint own = gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID;
#else
    uint own = gl_LocalInvocationIndex;
#endif
    uint i = group_index() * WORKGROUP + own, x = gml_first_word(seed, i);
    [[unroll]] for (uint exchange = 0; exchange < EXCHANGES; exchange++) {
        [[unroll]] for (uint k = 0; k < GML_TILE_STEPS / EXCHANGES; k++) x = gml_churn(x, GML_FACTOR_A);
        words[exchange % 2][own] = x;
#if SUBGROUP_BARRIER
        subgroupBarrier();
#else
        barrier();
#endif
        x += 2 * words[exchange % 2][gml_ring_neighbour(own)];
    }
    if (i < count) outputs[i] = x;
}
