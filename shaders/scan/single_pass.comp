// An exclusive scan that reads each word once and writes it once, as a copy does. A subgroup holds ROWS rows of
// 16-byte vectors in registers, each row one coalesced load. The tile's total is posted before the rows are scanned,
// so that later tiles wait for nothing but this one's loads.
#version 450
#include "look_back.glsl"

layout(push_constant) uniform Push { uint count; };
layout(binding = 1) readonly buffer InVectors { uvec4 in_vectors[]; };
layout(binding = 1) readonly buffer InWords { uint in_words[]; };
layout(binding = 2) writeonly buffer OutVectors { uvec4 out_vectors[]; };
layout(binding = 2) writeonly buffer OutWords { uint out_words[]; };

const uint ROWS = PER_THREAD / 4, TILE_VECTORS = WORKGROUP * ROWS, TILE = 4 * TILE_VECTORS;

uint sum_of(uvec4 v) { return v.x + v.y + v.z + v.w; }

uint tile_total_share(uint tile) {
    uint sum = 0;
    for (uint i = gl_SubgroupInvocationID; i < TILE_VECTORS; i += SUBGROUP_SIZE)
        sum += sum_of(in_vectors[tile * TILE_VECTORS + i]);
    return sum;
}

uvec4 load_partial(uint vector) {
    uvec4 v = uvec4(0);
    [[unroll]] for (uint i = 0; i < 4; i++)
        if (4 * vector + i < count) v[i] = in_words[4 * vector + i];
    return v;
}

void store_partial(uint vector, uvec4 v) {
    [[unroll]] for (uint i = 0; i < 4; i++)
        if (4 * vector + i < count) out_words[4 * vector + i] = v[i];
}

void main() {
    if (group_index() >= ceil_div(count, TILE)) return;
    uint tile = claim_tile();
    uint first = tile * TILE_VECTORS + gl_SubgroupID * ROWS * SUBGROUP_SIZE + gl_SubgroupInvocationID;
    bool whole = tile < count / TILE;

    uvec4 rows[ROWS];
    if (whole) {
        [[unroll]] for (uint r = 0; r < ROWS; r++) rows[r] = in_vectors[first + r * SUBGROUP_SIZE];
    } else {
        [[unroll]] for (uint r = 0; r < ROWS; r++) rows[r] = load_partial(first + r * SUBGROUP_SIZE);
    }
    uint own = 0;
    [[unroll]] for (uint r = 0; r < ROWS; r++) own += sum_of(rows[r]);
    TileSums sums = post_tile(tile, subgroupAdd(own));

    uint carry = sums.before_subgroup;
    [[unroll]] for (uint r = 0; r < ROWS; r++) {
        uvec4 v = rows[r];
        uint through = carry + subgroupInclusiveAdd(sum_of(v));
        rows[r] = through - uvec4(sum_of(v), v.y + v.z + v.w, v.z + v.w, v.w);
        carry = subgroupBroadcast(through, SUBGROUP_SIZE - 1);
    }

    uint before = sum_before_tile(tile, sums.total);
    if (whole) {
        [[unroll]] for (uint r = 0; r < ROWS; r++) out_vectors[first + r * SUBGROUP_SIZE] = before + rows[r];
    } else {
        [[unroll]] for (uint r = 0; r < ROWS; r++) store_partial(first + r * SUBGROUP_SIZE, before + rows[r]);
    }
}
