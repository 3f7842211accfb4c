// One pass of a one-sweep radix sort (Adinets and Merrill, "Onesweep"): each item is read once and written once.
//
// A workgroup takes a tile, of which each subgroup loads a contiguous part, a row of lanes at a time. It counts the
// digits and posts the counts at once, so that they have arrived by the time later tiles ask. Then it orders the tile
// by digit in shared memory, looks back for where each digit's run starts, and writes the runs.
//
// Short runs are slow to write, so tiles are as large as the registers allow. One that is larger than shared memory
// passes through it in several ROUNDS.
//
// A LOW_PASS of the hybrid sort may sweep each large bucket on its own, in place of all keys.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"
#include "items.glsl"
#include "pass.glsl"
#include "repeat.glsl"
#include "sweep.h"

layout(local_size_x = WORKGROUP) in;
layout(binding = 4) restrict buffer Table {
    uint tickets[GML_SORT_TICKET_WORDS], totals[GML_SORT_TOTAL_WORDS], posts[];
};
#if LOW_PASS
layout(binding = 6) readonly restrict buffer Tiles { BucketTile bucket_tiles[]; };
layout(binding = 7) readonly restrict buffer Totals { uint bucket_totals[]; };
#endif

const uint TILE = WORKGROUP * PER_THREAD, STAGED = TILE / ROUNDS, SUBGROUPS = WORKGROUP / SUBGROUP_SIZE;

shared Item staged[STAGED];
shared uint counters[SUBGROUPS * DIGITS]; // a subgroup's count of a digit, then the next place for it
shared uint run_offsets[DIGITS];          // from a place in the ordered tile to one in the output
shared uvec2 subgroup_sums[SUBGROUPS];
shared uint claimed_tile, stalled, needs_ballots;

Item items[PER_THREAD];
uint places[(PER_THREAD + 1) / 2]; // 16 bits each, kept for later rounds

// The first threads each look after one digit.
uint own_digit;
bool has_digit;

// What is swept. Tiles are numbered from its start.
uint first_item = 0, item_count, first_post = 0;

// Turns a ticket into a tile, and gives how many of the swept items have this thread's digit.
bool find_tile(inout uint tile, out uint digit_total) {
#if LOW_PASS
    if (plan.by_buckets != 0) {
        if (tile >= plan.tiles) return false;
        BucketTile bucket = bucket_tiles[tile];
        first_item = bucket.first;
        item_count = bucket.count;
        first_post = bucket.first_tile * DIGITS;
        tile -= bucket.first_tile;
        digit_total = has_digit ? bucket_totals[bucket.totals + DIGIT.totals + own_digit] : 0;
        return bucket_totals[bucket.totals - 1] != 0;
    }
#endif
    item_count = count;
    digit_total = has_digit ? totals[DIGIT.totals + own_digit] : 0;
    return tile * TILE < count;
}

// ---- Ordering the tile ----

// The padding has the last digit and comes last, so it stays at the end.
void load_tile(uint tile, bool full) {
    uint first = first_item + tile * TILE + gl_SubgroupID * (SUBGROUP_SIZE * PER_THREAD) + gl_SubgroupInvocationID;
    if (full) {
        [[unroll]] for (uint row = 0; row < PER_THREAD; row++) items[row] = load_item(first + row * SUBGROUP_SIZE);
    } else {
        [[unroll]] for (uint row = 0; row < PER_THREAD; row++) {
            uint i = first + row * SUBGROUP_SIZE, end = first_item + item_count;
            items[row] = load_item(min(i, end - 1)) | (i < end ? 0u : ~0u);
        }
    }
}

// `zero` hides that these digits are needed again. The compiler would keep them all in registers.
void count_digits() {
    [[unroll]] for (uint row = 0; row < PER_THREAD; row++)
        atomicAdd(counters[gl_SubgroupID * DIGITS + ((key_of(items[row]) >> (DIGIT.shift + zero)) & DIGIT.mask)], 1);
}

// A set of lanes.
#if SUBGROUP_SIZE <= 32
#define Lanes uint
#else
#define Lanes uvec4
#endif
uint size_of(uint lanes) { return bitCount(lanes); }
uint size_of(uvec4 lanes) { return subgroupBallotBitCount(lanes); }

// What an atomic returns would be a place too, but Vulkan does not say in which order the lanes get theirs, and the
// sort must be stable. So a ballot for each bit finds the earlier lanes with the same digit.
uint take_place(uint digit) {
    Lanes earlier = Lanes(gl_SubgroupLtMask);
#define IS_SET(bit) ((digit & (1u << bit)) != 0)
#define NARROW(bit) earlier &= Lanes(subgroupBallot(IS_SET(bit))) ^ (IS_SET(bit) ? 0u : ~0u);
    TIMES_8(NARROW, 0)
    uint counter = gl_SubgroupID * DIGITS + digit, place = counters[counter];
    subgroupBarrier();
    atomicAdd(counters[counter], 1);
    subgroupBarrier();
    return place + size_of(earlier);
}

void stage_row(uint row) {
    uint place = take_place(digit_of(key_of(items[row])));
    if (ROUNDS == 1 || place < STAGED) staged[place] = items[row];
#if ROUNDS > 1
    // The shuffle moves nothing. Without it the compiler puts the packing off, and the registers run out.
    places[row / 2] = row % 2 == 0 ? place : places[row / 2] + (place << 16);
    if (row % 2 == 1) places[row / 2] = subgroupShuffle(places[row / 2], gl_SubgroupInvocationID + zero);
#endif
}

// After split.comp, the only order to keep is that of its digit, and most tiles lie within one of those. There plain
// atomics will do, unless the tile is crowded and they would collide.
#define MAY_REORDER (AFTER_SPLIT && ROUNDS == 1)
#if MAY_REORDER
bool has_an_order_to_keep(uint tile, uint present) {
    uint difference = load_item(tile * TILE) ^ load_item(tile * TILE + present - 1);
    return present < TILE || (difference >> plan.digits[0].shift & plan.digits[0].mask) != 0;
}

void stage_in_any_order() {
    [[unroll]] for (uint row = 0; row < PER_THREAD; row++)
        staged[atomicAdd(counters[gl_SubgroupID * DIGITS + digit_of(items[row])], 1)] = items[row];
}
#endif

void stage_again(uint first) {
    [[unroll]] for (uint row = 0; row < PER_THREAD; row++) {
        uint place = (row % 2 == 0 ? places[row / 2] & 0xffff : places[row / 2] >> 16) - first;
        if (place < STAGED) staged[place] = items[row];
    }
}

void write_place(uint first, uint i) {
    Item item = staged[i];
    store_item(run_offsets[digit_of(key_of(item))] + first + i, item);
}

// ---- Looking back ----

// A post's top two bits tell what the rest counts; 0 is nothing yet. Each pass adds 2 to them, so the running counts
// that the last pass left read as nothing, and the posts are cleared only once.
const uint TILE_COUNT = 1u << 30, RUNNING_COUNT = 2u << 30;
const uint WINDOW = PER_THREAD > 16 ? 4 : 8; // posts loaded at a time
const uint MAX_POLLS = 256;

void write_post(uint tile, uint post) {
    atomicStore(posts[first_post + tile * DIGITS + own_digit], post + GML_SORT_NO_POST(pass), gl_ScopeDevice, 0, 0);
}

// To exercise the fallback, every SILENT_PERIOD-th tile can seem to have stalled.
uint read_post(uint tile) {
#if SILENT_PERIOD
    if (tile % SILENT_PERIOD == 0) return 0;
#endif
    return atomicLoad(posts[first_post + tile * DIGITS + own_digit], gl_ScopeDevice, 0, 0) - GML_SORT_NO_POST(pass);
}

// Adds the counts of the tiles before `end` to `sum`. If it gives up, tile `end - 1` is the one that is missing.
void add_posts(inout uint end, inout uint sum) {
    for (uint polls = 0; end > 0 && polls < MAX_POLLS;) {
        uint window[WINDOW];
        [[unroll]] for (uint i = 0; i < WINDOW; i++) window[i] = read_post(max(int(end - 1 - i), 0));
        if (window[0] < TILE_COUNT) polls++;
        bool wanted = true;
        [[unroll]] for (uint i = 0; i < WINDOW; i++) {
            if (wanted && window[i] >= TILE_COUNT) {
                sum += window[i] % TILE_COUNT;
                end = window[i] >= RUNNING_COUNT ? 0 : end - 1;
            }
            wanted = wanted && int(window[i]) >= int(TILE_COUNT);
        }
    }
}

// Sets run_offsets, and ends with a barrier. Vulkan does not promise that another workgroup makes progress, so after
// a bounded wait this one counts the missing tile itself.
void look_back(uint tile, uint own_count, uint base_offset) {
    uint end = has_digit ? tile : 0, before = 0;
    while (true) {
        add_posts(end, before);
        if (end > 0) {
            atomicMax(stalled, end);
        } else if (has_digit) {
            write_post(tile, RUNNING_COUNT + before + own_count);
            run_offsets[own_digit] = base_offset + before;
        }
        barrier();
        uint stalled_end = stalled;
        if (stalled_end == 0) break;
        if (has_digit) counters[own_digit] = 0;
        barrier();
        if (gl_LocalInvocationIndex == 0) stalled = 0;
        [[dont_unroll]] for (uint i = gl_LocalInvocationIndex; i < TILE; i += WORKGROUP)
            atomicAdd(counters[digit_of(key_of(load_item(first_item + (stalled_end - 1) * TILE + i)))], 1);
        barrier();
        if (end == stalled_end) {
            before += counters[own_digit];
            end--;
        }
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    own_digit = gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID;
    has_digit = WORKGROUP == DIGITS || own_digit < DIGITS;
    // Tiles go out in the order in which workgroups start, so every earlier tile is at least under way.
    if (thread == 0) {
        claimed_tile = atomicAdd(tickets[pass], 1);
        stalled = 0;
    }
    [[unroll]] for (uint i = 0; i < SUBGROUPS * DIGITS; i += WORKGROUP) counters[i + thread] = 0;
    barrier();
    uint tile = claimed_tile;
    uvec2 counts = uvec2(0); // in the tile, and in all
    if (!find_tile(tile, counts.y)) return;
    uint present = min(TILE, item_count - tile * TILE);
    load_tile(tile, present == TILE);
#if MAY_REORDER
    if (thread == 0) needs_ballots = uint(has_an_order_to_keep(tile, present));
#endif
    count_digits();
    barrier();

    uint by_subgroup[SUBGROUPS];
    uvec2 starts;
    if (has_digit) {
        [[unroll]] for (uint s = 0; s < SUBGROUPS; s++) counts.x += by_subgroup[s] = counters[s * DIGITS + own_digit];
        write_post(tile, (tile == 0 ? RUNNING_COUNT : TILE_COUNT) + counts.x);
#if MAY_REORDER
        if (counts.x > TILE / 8) atomicOr(needs_ballots, 1);
#endif
        starts = subgroupInclusiveAdd(counts);
        if (gl_SubgroupInvocationID == SUBGROUP_SIZE - 1) subgroup_sums[gl_SubgroupID] = starts;
        starts -= counts;
    }
    barrier();
    if (has_digit) {
        [[unroll]] for (uint s = 0; s + 1 < DIGITS / SUBGROUP_SIZE; s++)
            if (s < gl_SubgroupID) starts += subgroup_sums[s];
        uint place = starts.x;
        [[unroll]] for (uint s = 0; s < SUBGROUPS; s++) {
            counters[s * DIGITS + own_digit] = place;
            place += by_subgroup[s];
        }
    }
    barrier();

#define STAGE_ROW(row) stage_row(row);
#if MAY_REORDER
    if (subgroupBallot(needs_ballots != 0) == uvec4(0)) stage_in_any_order();
    else
#endif
    { FOR_EACH_ROW(STAGE_ROW) }
    look_back(tile, counts.x, first_item + starts.y - starts.x);

    [[unroll]] for (uint first = 0; first < TILE; first += STAGED) {
        if (first > 0) {
            barrier();
            stage_again(first);
            barrier();
        }
        if (present == TILE) {
            [[unroll]] for (uint i = 0; i < STAGED; i += WORKGROUP) write_place(first, i + thread);
        } else {
            [[dont_unroll]] for (uint i = thread; i < STAGED && first + i < present; i += WORKGROUP)
                write_place(first, i);
        }
    }
}
