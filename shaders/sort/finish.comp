// A workgroup reads one segment, sorts it by all its remaining bits in shared memory, and writes it in one piece.
//
// It deals the keys into as many bins as there are keys, by interpolation. A bin then holds about one, so every key
// lands close to its place, and a small sorting network does the rest. Crowded bins take a merge sort.
//
// Where equal keys can be told apart, by values or by bits that decide nothing, the words that are sorted are INDEXED:
// the item's place in the segment stands below its key. That keeps the sort stable.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define WORKGROUP FINISH_WORKGROUP
#define PER_THREAD FINISH_PER_THREAD
#define INDEXED (PAIRS != 0 || WHOLE_KEYS == 0)
#include "common.glsl"
#include "buckets.glsl"
#include "items.glsl"
#include "thread_scan.glsl"

layout(local_size_x = WORKGROUP) in;
layout(binding = 4) restrict buffer Plan { gml_sort_plan plan; };
layout(binding = 5) readonly restrict buffer Segments { Segment segments[]; };

const uint CAPACITY = WORKGROUP * PER_THREAD;
#include "order_words.glsl"

#define FOR_EACH_ROW [[unroll]] for (uint row = 0; row < PER_THREAD; row++)
#define PLACE (row * WORKGROUP + thread)

uint thread;
Item items[PER_THREAD];

// Turns the count of each bin into its start.
void scan_bins() {
    uint sum = 0;
    FOR_EACH_ROW sum += own[row] = staged[thread * PER_THREAD + row];
    uint start = sum_of_earlier_threads(sum);
    FOR_EACH_ROW {
        staged[thread * PER_THREAD + row] = start;
        start += own[row];
    }
}

// Leaves the segment's words in `staged`, in the order of their bins.
void deal(Segment segment) {
    uint words[PER_THREAD], places[PER_THREAD];
    // Equal keys spread over the bins by their order.
    uint index_step = INDEXED ? (~0u >> segment.bits) / segment.count : 0;
    FOR_EACH_ROW {
        uint key = key_of(items[row]), fraction = key << (32 - segment.bits), bin, ignored;
        umulExtended(fraction + PLACE * index_step, segment.count, bin, ignored);
        // The padding needs no special case: each gets a bin of its own, past those of the keys.
        if (PLACE >= segment.count) bin = PLACE;
        words[row] = PLACE >= segment.count ? ~0u : INDEXED ? fraction | PLACE : key;
        places[row] = atomicAdd(staged[bin], 1) << 16 | bin;
    }
    barrier();
    scan_bins();
    barrier();
    FOR_EACH_ROW places[row] = staged[places[row] & 0xffff] + (places[row] >> 16);
    barrier();
    FOR_EACH_ROW staged[places[row]] = words[row];
    barrier();
}

// Takes one word of each item through shared memory, to the thread whose sorted word names it.
#define REORDER(field)                                                                                                 \
    barrier();                                                                                                         \
    FOR_EACH_ROW staged[PLACE] = items[row] field;                                                                     \
    barrier();                                                                                                         \
    FOR_EACH_ROW items[row] field = staged[min(own[row] & ~0u >> segment.bits, CAPACITY)];

void main() {
    thread = scan_index();
    if (group_index() >= plan.segments) return;
    Segment segment = segments[group_index()];
    FOR_EACH_ROW items[row] = load_item(segment.first + min(PLACE, segment.count - 1));
    FOR_EACH_ROW staged[PLACE] = 0;
    prepare_to_order(thread);
    barrier();
    deal(segment);
    if (!order_words(thread, segment.count) && thread == 0) atomicAdd(plan.merged_segments, 1);

    FOR_EACH_ROW own[row] = staged[PLACE];
#if PAIRS && WHOLE_KEYS
    uint leading_bits = items[0].x >> segment.bits << segment.bits;
    FOR_EACH_ROW items[row].x = leading_bits | own[row] >> (32 - segment.bits);
#elif WHOLE_KEYS
    items = own;
#else
    REORDER(.x)
#endif
#if PAIRS
    REORDER(.y)
#endif
    FOR_EACH_ROW if (PLACE < segment.count) store_item(segment.first + PLACE, items[row]);
}
