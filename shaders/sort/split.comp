// The first pass over keys that have no values. No earlier order has to be kept, so it needs neither the ballots nor
// the look-back of sweep.comp: a shared atomic gives a key its place in the tile, and a global one gives each of the
// tile's runs its place in the output (Stehle and Jacobsen, "A Memory Bandwidth-Efficient Hybrid Radix Sort on GPUs").
//
// A digit has several COPIES of its counter, and neighbouring lanes use different ones. So few lanes meet in a bank,
// even if all have the same digit.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define WORKGROUP SPLIT_WORKGROUP
#define PER_THREAD SPLIT_PER_THREAD
#define COPIES SPLIT_COPIES
#include "common.glsl"
#include "plan.h"
#include "thread_scan.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, zero; };
layout(binding = 0) readonly buffer Keys { uint from[]; };
layout(binding = 0) readonly buffer Vectors { uvec4 from_vectors[]; };
layout(binding = 1) writeonly restrict buffer To { uint to[]; };
layout(binding = 2) uniform Plan { gml_sort_plan plan; };
layout(binding = 3) restrict buffer Cursors { uint cursors[]; };

const uint TILE = WORKGROUP * PER_THREAD, DIGITS = 1 << DIGIT_BITS, COUNTERS = DIGITS * COPIES;

shared uint staged[TILE];
shared uint counters[COUNTERS];  // a count, and then the next place in the ordered tile
shared uint run_offsets[DIGITS]; // from a place in the ordered tile to one in the output

uint digit_of(uint key, uint more_shift) { return key >> (plan.digits[0].shift + more_shift) & plan.digits[0].mask; }

// A thread adds up one digit's copies, and starts with a different one than the threads that share its bank.
uint copy_of(uint digit, uint i) { return digit * COPIES + (i + digit * COPIES / 32) % COPIES; }

void split_tile(uint first) {
    uint thread = scan_index(), keys[PER_THREAD];
    [[unroll]] for (uint i = 0; i < PER_THREAD; i += 4) {
        uvec4 four = from_vectors[(first + i * WORKGROUP) / 4 + thread];
        [[unroll]] for (uint j = 0; j < 4; j++) keys[i + j] = four[j];
    }
    [[unroll]] for (uint i = 0; i < COUNTERS; i += WORKGROUP)
        if (COUNTERS % WORKGROUP == 0 || i + thread < COUNTERS) counters[i + thread] = 0;
    barrier();
    // `zero` hides that these digits are needed again. The compiler would keep them all in registers.
    [[unroll]] for (uint i = 0; i < PER_THREAD; i++)
        atomicAdd(counters[digit_of(keys[i], zero) * COPIES + thread % COPIES], 1);
    barrier();

    uint run_length = 0, run_first, counted[COPIES];
    if (thread < DIGITS) {
        [[unroll]] for (uint i = 0; i < COPIES; i++) run_length += counted[i] = counters[copy_of(thread, i)];
        run_first = atomicAdd(cursors[thread], run_length);
    }
    uint run_place = sum_of_earlier_threads(run_length);
    if (thread < DIGITS) {
        uint place = run_place;
        [[unroll]] for (uint i = 0; i < COPIES; i++) {
            counters[copy_of(thread, i)] = place;
            place += counted[i];
        }
    }
    barrier();
    [[unroll]] for (uint i = 0; i < PER_THREAD; i++)
        staged[atomicAdd(counters[digit_of(keys[i], 0) * COPIES + thread % COPIES], 1)] = keys[i];
    if (thread < DIGITS) run_offsets[thread] = run_first - run_place;
    barrier();

    [[unroll]] for (uint i = 0; i < PER_THREAD; i++) {
        uint place = i * WORKGROUP + thread, key = staged[place];
        to[run_offsets[digit_of(key, 0)] + place] = key;
    }
}

// The keys past the last full tile go first, so that their slow way overlaps the rest.
void main() {
    uint full_tiles = count / TILE;
    if (group_index() == 0) {
        for (uint i = full_tiles * TILE + scan_index(); i < count; i += WORKGROUP)
            to[atomicAdd(cursors[digit_of(from[i], 0)], 1)] = from[i];
    } else if (group_index() <= full_tiles) {
        split_tile((group_index() - 1) * TILE);
    }
}
