// Each subgroup owns a contiguous part of the tile, in PER_THREAD coalesced rows as wide as itself, and scans all of it
// in registers. That leaves one barrier a tile.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"
#include "across_subgroups.glsl"
#include "buffers.glsl"

void main() {
    uint tile = group_index();
    if (tile >= ceil_div(count, WORKGROUP * PER_THREAD)) return;
    uint first = (tile * SUBGROUPS + gl_SubgroupID) * PER_THREAD * SUBGROUP_SIZE + gl_SubgroupInvocationID;

    uint rows[PER_THREAD], total = 0, offset = OFFSETS_KNOWN != 0 ? tiles[tile] : 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
        rows[r] = first + r * SUBGROUP_SIZE < count ? words[first + r * SUBGROUP_SIZE] : 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++) {
        uint through = subgroupInclusiveAdd(rows[r]);
        rows[r] = total + through - rows[r];
        total += subgroupBroadcast(through, SUBGROUP_SIZE - 1);
    }
    offset += sum_of_earlier_subgroups(total);
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
        if (first + r * SUBGROUP_SIZE < count) sums[first + r * SUBGROUP_SIZE] = offset + rows[r];
    if (OFFSETS_KNOWN == 0 && gl_SubgroupID == SUBGROUPS - 1 && subgroupElect()) tiles[tile] = offset + total;
}
