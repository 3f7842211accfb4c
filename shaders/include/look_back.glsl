// A running sum across workgroups, inside one dispatch. Each tile posts its own total as soon as it knows it. It then
// adds up the posts of the tiles before it, back to the nearest one that has posted its running sum, and posts its own.
//
// Vulkan does not promise that another workgroup makes progress, so the wait is bounded: after it, the missing total
// is computed here (Smith, Levien and Owens, "Decoupled Fallback").
//
// The including shader defines tile_total_share(), and calls claim_tile(), post_tile() and sum_before_tile() once
// each, from all threads. src/primitives/look_back.c supplies the macros and binding 0, cleared.
#ifndef LOOK_BACK_GLSL
#define LOOK_BACK_GLSL
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#if WIDE_POSTS
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;

// This lane's share of a whole tile's total, from the input. One subgroup calls it.
uint tile_total_share(uint tile);

const uint SUBGROUPS = WORKGROUP / SUBGROUP_SIZE;
const uint MAX_POLLS = 256; // that find a post missing, a workgroup

// A post's kind lies above its value, so atomicMax never replaces a running sum by a late total.
const uint NOTHING = 0, TILE_TOTAL = 1, RUNNING_SUM = 2;
struct Post { uint kind, value; };

#if WIDE_POSTS
layout(binding = 0) buffer Board { uint next_tile; uint64_t posts[]; };

void write_post(uint tile, Post post) { atomicMax(posts[tile], pack64(uvec2(post.value, post.kind))); }

Post read_post(uint tile) {
    uvec2 halves = unpack32(atomicOr(posts[tile], 0ul));
    return Post(halves.y, halves.x);
}
#else
// Each half of the value carries the kind, and a post counts once the two agree. So no ordering is needed.
layout(binding = 0) buffer Board { uint next_tile; uvec2 posts[]; };

void write_post(uint tile, Post post) {
    atomicMax(posts[tile].x, post.kind << 16 | post.value & 0xffff);
    atomicMax(posts[tile].y, post.kind << 16 | post.value >> 16);
}

Post read_post(uint tile) {
    uint low = atomicOr(posts[tile].x, 0), high = atomicOr(posts[tile].y, 0);
    return Post(low >> 16 == high >> 16 ? low >> 16 : NOTHING, high << 16 | low & 0xffff);
}
#endif

shared uint claimed_tile, earlier_sum, subgroup_totals[SUBGROUPS];

// With TICKETS, tiles go out in the order in which workgroups start, so every earlier tile is at least under way.
uint claim_tile() {
#if TICKETS
    if (gl_LocalInvocationIndex == 0) claimed_tile = atomicAdd(next_tile, 1);
    barrier();
    return claimed_tile;
#else
    return group_index();
#endif
}

// To exercise the fallback, every SILENT_PERIOD-th tile can act as if it had stalled.
void post_own(uint tile, Post post) {
#if SILENT_PERIOD
    if (tile % SILENT_PERIOD == 0) return;
#endif
    if (subgroupElect()) write_post(tile, post);
}

struct TileSums { uint before_subgroup, total; };

TileSums post_tile(uint tile, uint subgroup_total) {
    if (subgroupElect()) subgroup_totals[gl_SubgroupID] = subgroup_total;
    barrier();
    uint before = 0, total = 0;
    for (uint i = gl_SubgroupInvocationID; i < SUBGROUPS; i += SUBGROUP_SIZE) {
        total += subgroup_totals[i];
        before += i < gl_SubgroupID ? subgroup_totals[i] : 0;
    }
    total = subgroupAdd(total);
    if (gl_SubgroupID == 0) post_own(tile, Post(TILE_TOTAL, total));
    return TileSums(subgroupAdd(before), total);
}

uint first_lane_where(bool condition) {
    uvec4 lanes = subgroupBallot(condition);
    return lanes == uvec4(0) ? SUBGROUP_SIZE : subgroupBallotFindLSB(lanes);
}

// Lane i reads the post of the (i + 1)th tile before `end`. Before tile 0 lies a running sum of 0.
uint look_back(uint end) {
    uint lane = gl_SubgroupInvocationID, sum = 0, polls = 0;
    while (true) {
        Post post = Post(lane < WINDOW ? RUNNING_SUM : NOTHING, 0);
        if (lane < min(WINDOW, end)) post = read_post(end - 1 - lane);
        uint missing = first_lane_where(post.kind == NOTHING), last = first_lane_where(post.kind == RUNNING_SUM);
        if (lane < missing && lane <= last) sum += post.value;
        if (last < missing) break;
        end -= missing;
        if (missing < WINDOW && ++polls > MAX_POLLS) {
            uint total = subgroupAdd(tile_total_share(--end));
            if (lane == 0) {
                sum += total;
                write_post(end, Post(TILE_TOTAL, total));
            }
        }
    }
    return subgroupAdd(sum);
}

uint sum_before_tile(uint tile, uint tile_total) {
    if (gl_SubgroupID == 0) {
        uint sum = look_back(tile);
        post_own(tile, Post(RUNNING_SUM, sum + tile_total));
        if (subgroupElect()) earlier_sum = sum;
    }
    barrier();
    return earlier_sum;
}

#endif
