// Sums at the speed of a read. A workgroup takes every `groups`th tile, with PER_THREAD / 4 coalesced 16-byte loads in
// flight a thread, and combines its threads only once, at the end. A second dispatch sums the workgroups' sums: that
// costs no more than clearing a result for atomics, and adds floats in a fixed order.
#version 450
#extension GL_EXT_control_flow_attributes : require
#define USES_SUBGROUPS (HAS_SUBGROUP_ARITHMETIC && HAS_FIXED_SUBGROUPS)
#if USES_SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#include "value.glsl"

layout(binding = 0) readonly buffer InVectors { Vector vectors[]; };

const uint ROWS = PER_THREAD / 4, TILE = WORKGROUP * PER_THREAD;

#if USES_SUBGROUPS
Value sum_over_subgroup(Value own) { return subgroupAdd(own); }
#include "across_subgroups.glsl"
#else
#include "sequential_tree.glsl"
#endif

void main() {
    uint tile = group_index();
    if (tile >= groups) return;
    Vector sum = Vector(0);
    for (; tile < count / TILE; tile += groups)
        [[unroll]] for (uint r = 0; r < ROWS; r++)
            sum += vectors[(tile * ROWS + r) * WORKGROUP + gl_LocalInvocationIndex];
    if (tile == count / TILE) {
        [[unroll]] for (uint r = 0; r < PER_THREAD; r++) {
            uint i = tile * TILE + r * WORKGROUP + gl_LocalInvocationIndex;
            sum.x += i < count ? values[i] : 0;
        }
    }
    store_workgroup_sum(sum.x + sum.y + sum.z + sum.w);
}
