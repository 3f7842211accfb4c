// A workgroup reads one segment, sorts it by all its remaining bits in shared memory, and writes it in one piece.
//
// It deals the keys into bins of equal ranges, about as many as there are keys. So every key lands close to its
// place, and a small sorting network does the rest. Crowded bins take a merge sort.
//
// Where equal keys can be told apart, by values or by bits that decide nothing, the words that are sorted are INDEXED:
// the item's place in the segment stands below its key. That keeps the sort stable.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define PER_THREAD FINISH_PER_THREAD
#define INDEXED (PAIRS != 0 || WHOLE_KEYS == 0)
#include "common.glsl"
#include "buckets.glsl"
#include "items.glsl"
#include "thread_scan.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint most_segments; };
layout(binding = 4) restrict buffer Plan { gml_sort_plan plan; };
layout(binding = 5) readonly restrict buffer Segments { Segment segments[]; };

const uint CAPACITY = WORKGROUP * PER_THREAD;
const uint BINS = CAPACITY - WORKGROUP; // past them, each thread has one for its padding
#include "order_words.glsl"

#define FOR_EACH_ROW [[unroll]] for (uint row = 0; row < PER_THREAD; row++)
#define PLACE (row * WORKGROUP + thread)

uint thread;
Item items[PER_THREAD];

uint bin_of(uint fraction) {
    return bitCount(BINS) == 1 ? fraction >> (32 - findMSB(BINS)) : (fraction >> 16) * BINS >> 16;
}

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
    // No branches here: NVIDIA's compiler wraps an atomic that only some lanes reach in a search for equal addresses.
    FOR_EACH_ROW {
        uint key = key_of(items[row]), fraction = key << (32 - segment.bits);
        bool is_padding = int(row * WORKGROUP) >= int(segment.count - thread);
        places[row] = is_padding ? BINS + thread : bin_of(fraction + PLACE * index_step);
        words[row] = is_padding ? ~0u : INDEXED ? fraction | PLACE : key;
        atomicAdd(staged[places[row]], 1);
    }
    barrier();
    scan_bins();
    barrier();
    FOR_EACH_ROW places[row] = atomicAdd(staged[places[row]], 1);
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
    Segment segment = segments[min(group_index(), most_segments - 1)]; // so that it need not wait for the next load
    if (group_index() >= plan.segments) return;
    uint first = segment.first + thread, last = segment.first + segment.count - 1;
    FOR_EACH_ROW items[row] = load_item(min(first + row * WORKGROUP, last));
    FOR_EACH_ROW staged[PLACE] = 0;
    prepare_to_order(thread);
    barrier();
    deal(segment);
    if (!order_words(thread, segment.count) && thread == 0) atomicAdd(plan.merged_segments, 1);

#if !PAIRS && WHOLE_KEYS
    for (uint i = thread; i < segment.count; i += WORKGROUP) store_item(segment.first + i, staged[i]);
#else
    FOR_EACH_ROW own[row] = staged[PLACE];
#if WHOLE_KEYS
    uint leading_bits = items[0].x >> segment.bits << segment.bits;
    FOR_EACH_ROW items[row].x = leading_bits | own[row] >> (32 - segment.bits);
#else
    REORDER(.x)
#endif
#if PAIRS
    REORDER(.y)
#endif
    FOR_EACH_ROW if (PLACE < segment.count) store_item(segment.first + PLACE, items[row]);
#endif
}
