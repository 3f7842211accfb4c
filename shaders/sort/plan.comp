// One workgroup decides how the keys will be sorted: by buckets if these will be small, else by sweeps alone.
//
// The digits' counts give the size of a bucket exactly, provided that the two leading digits are independent. A sample
// catches keys in which they are not, such as the Morton codes of clustered points: it counts those that meet a
// different key in their bucket. A wrong guess only costs time.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define WORKGROUP (1 << DIGIT_BITS)
#include "common.glsl"
#include "buckets.glsl"
#include "random.h"
#include "sweep.h"
#include "thread_scan.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push {
    uint count, key_bits, digit_bits, missing_bits, capacity, samples;
    uint most_meetings; // that buckets of `capacity` would give
    uint few_meetings;  // with fewer, a large bucket holds one value, and needs no sorting
    uint always_by_buckets;
};
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Table { uint tickets[GML_SORT_TICKET_WORDS], digit_totals[]; };
layout(binding = 2) writeonly buffer Plan { gml_sort_plan plan; };
layout(binding = 3) writeonly buffer Starts { uint starts[2][WORKGROUP]; }; // of each digit, in the first two passes
layout(binding = 4) writeonly buffer Grids { Grid grids[GML_SORT_GRIDS]; };

const uint SLOTS = 2 * MAX_SAMPLES, EMPTY = ~0u;
const float ONE = 1 << 30;

shared uint first_in_bucket[SLOTS]; // a hash table
shared uint counted[PASSES][WORKGROUP];
shared uint meetings, top_digit, same_digit_odds[2];

uvec4 four_samples(uint first) {
    uvec4 places, ignored;
    [[unroll]] for (uint i = 0; i < 4; i++) umulExtended(gml_mix(first + i * WORKGROUP), count, places[i], ignored[i]);
    return uvec4(keys[places.x], keys[places.y], keys[places.z], keys[places.w]) & ~0u >> (32 - key_bits);
}

void add_sample(uint key, uint shift) {
    for (uint slot = gml_mix(key >> shift);; slot++) {
        uint held = atomicCompSwap(first_in_bucket[slot % SLOTS], EMPTY, key);
        if (held == EMPTY || held == key) break;
        if (held >> shift == key >> shift) {
            atomicAdd(meetings, 1);
            break;
        }
    }
}

uint shift_of(uint digit) { return min(GML_SORT_SHIFT(digit, digit_bits, missing_bits), key_bits); }

gml_sort_digit digit_at(uint digit) {
    return gml_sort_digit(shift_of(digit), (1u << (shift_of(digit + 1) - shift_of(digit))) - 1, digit * WORKGROUP, 0);
}

void main() {
    uint thread = scan_index();
    uvec4 sampled = four_samples(thread);
    [[unroll]] for (uint digit = 0; digit < PASSES; digit++) counted[digit][thread] = digit_totals[digit * WORKGROUP + thread];
    [[dont_unroll]] for (uint i = thread; i < SLOTS; i += WORKGROUP) first_in_bucket[i] = EMPTY;
    if (thread == 0) meetings = top_digit = same_digit_odds[0] = same_digit_odds[1] = 0;
    barrier();

    // Leading digits in which all keys agree are passed over.
    uint highest = 1;
    [[unroll]] for (uint digit = 2; digit < PASSES; digit++)
        if (counted[digit][thread] - 1 < count - 1) highest = digit;
    atomicMax(top_digit, highest);
    barrier();

    uint leading = top_digit - 1;
    for (uint i = 0; i < 2; i++) {
        float share = float(counted[leading + i][thread]) / float(count);
        atomicAdd(same_digit_odds[i], uint(share * share * ONE));
    }
    [[dont_unroll]] for (uint row = 0; row * WORKGROUP < samples; row++) {
        add_sample(sampled.x, shift_of(leading));
        sampled = row % 4 == 3 && (row + 1) * WORKGROUP < samples ? four_samples((row + 1) * WORKGROUP + thread) : sampled.yzww;
    }
    barrier();

    float typical_bucket = float(count) * (float(same_digit_odds[0]) / ONE) * (float(same_digit_odds[1]) / ONE);
    bool by_buckets = always_by_buckets != 0 || meetings < few_meetings ||
                      (meetings <= most_meetings && typical_bucket <= float(capacity));
    uint first_digit = by_buckets ? leading : 0;
    [[dont_unroll]] for (uint i = 0; i < 2; i++) {
        starts[i][thread] = sum_of_earlier_threads(counted[first_digit + i][thread]);
        barrier();
    }
    if (thread < PASSES) plan.digits[thread] = digit_at(thread < 2 ? first_digit + thread : by_buckets ? thread - 2 : thread);
    if (thread == 0) {
        plan.by_buckets = uint(by_buckets);
        plan.segments = plan.large_buckets = plan.tiles = plan.keys_in_segments = plan.merged_segments = 0;
    }
    if (thread < GML_SORT_GRIDS) grids[thread] = Grid(0, 0, 1);
}
