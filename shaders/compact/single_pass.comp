// Stable compaction that reads each word once. A subgroup holds PER_THREAD rows of words in registers, each row one
// coalesced load. Once the look-back has said how many words the earlier tiles keep, a ballot ranks each row, and the
// kept words of a row go straight to neighbouring addresses.
#version 450
#include "look_back.glsl"

layout(push_constant) uniform Push { uint count, below; };
layout(binding = 1) readonly buffer In { uint words[]; };
layout(binding = 2) writeonly buffer Out { uint kept[]; };
layout(binding = 3) writeonly buffer Count { uint kept_count; };

const uint TILE = WORKGROUP * PER_THREAD;
const uint NEVER_KEPT = 0xffffffff;

uint tile_total_share(uint tile) {
    uint sum = 0; // unrolled, this rare loop would cost every thread registers
    [[dont_unroll]] for (uint i = gl_SubgroupInvocationID; i < TILE; i += SUBGROUP_SIZE)
        sum += uint(words[tile * TILE + i] < below);
    return sum;
}

// Read back after the look-back. If the compiler could see that this is `below`, it would keep every comparison in a
// register until then, and fewer tiles would be in flight.
shared uint below_again;

void main() {
    if (gl_LocalInvocationIndex == 0) below_again = below;
    uint tiles = ceil_div(count, TILE);
    if (group_index() >= tiles) return;
    uint tile = claim_tile();
    uint first = tile * TILE + gl_SubgroupID * PER_THREAD * SUBGROUP_SIZE + gl_SubgroupInvocationID;

    uint rows[PER_THREAD];
    if (tile < count / TILE) {
        [[unroll]] for (uint r = 0; r < PER_THREAD; r++) rows[r] = words[first + r * SUBGROUP_SIZE];
    } else {
        [[unroll]] for (uint r = 0; r < PER_THREAD; r++)
            rows[r] = first + r * SUBGROUP_SIZE < count ? words[first + r * SUBGROUP_SIZE] : NEVER_KEPT;
    }
    uint own = 0;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++) own += uint(rows[r] < below);
    TileSums sums = post_tile(tile, subgroupAdd(own));
    uint before = sum_before_tile(tile, sums.total);
    if (tile == tiles - 1 && gl_LocalInvocationIndex == 0) kept_count = before + sums.total;

    uint next = before + sums.before_subgroup, limit = below_again;
    [[unroll]] for (uint r = 0; r < PER_THREAD; r++) {
        uvec4 kept_lanes = subgroupBallot(rows[r] < limit);
        uint place = next + subgroupBallotExclusiveBitCount(kept_lanes);
        if (rows[r] < limit) kept[place] = rows[r];
        next += subgroupBallotBitCount(kept_lanes);
    }
}
