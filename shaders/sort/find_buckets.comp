// After two passes the keys are in the order of their two leading digits. Each thread finds the start of one bucket by
// binary search, and a workgroup holds the buckets of one top digit. Small neighbours are joined into segments, in
// aligned powers of two, so that a segment's keys share all but their low bits. A large bucket is cut into tiles.
#version 450
#define WORKGROUP (1 << DIGIT_BITS)
#include "common.glsl"
#include "buckets.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, key_stride, capacity, most_bits, tile, totals_words, grid_row; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Starts { uint digit_starts[2][WORKGROUP]; };
layout(binding = 2) buffer Plan { gml_sort_plan plan; };
layout(binding = 3) buffer Grids { Grid grids[GML_SORT_GRIDS]; };
layout(binding = 4) writeonly buffer Segments { Segment segments[]; };
layout(binding = 5) writeonly buffer Tiles { BucketTile tiles[]; };
layout(binding = 6) writeonly buffer Totals { uint bucket_totals[]; };

shared uint starts[WORKGROUP + 1];
shared uint segment_count, key_count, large_count, tile_count, first_segment, first_large, first_tile;
shared uvec2 large[WORKGROUP]; // a bucket, and its first tile among this workgroup's

uint lower_bound(uint first, uint end, uint digit, gml_sort_digit place) {
    while (first < end) {
        uint middle = (first + end) / 2;
        if ((keys[middle * key_stride] >> place.shift & place.mask) < digit) first = middle + 1;
        else end = middle;
    }
    return first;
}

uint size_of_block(uint bucket, uint bits) {
    uint first = bucket >> bits << bits;
    return starts[first + (1 << bits)] - starts[first];
}

void grow_grid(uint grid, uint groups) {
    atomicMax(grids[grid].x, min(groups, grid_row));
    atomicMax(grids[grid].y, ceil_div(groups, grid_row));
}

void main() {
    uint bucket = gl_LocalInvocationIndex, top = group_index();
    if (plan.by_buckets == 0) {
        if (top == 0 && bucket == 0) grow_grid(GML_SORT_SWEEP_GRID, ceil_div(count, tile));
        return;
    }
    if (top >= WORKGROUP) return;
    gml_sort_digit second = plan.digits[0];
    uint end = top + 1 < WORKGROUP ? digit_starts[1][top + 1] : count;
    starts[bucket] = lower_bound(digit_starts[1][top], end, bucket, second);
    if (bucket == 0) {
        starts[WORKGROUP] = end;
        segment_count = key_count = large_count = tile_count = 0;
    }
    barrier();

    uint joined = 0, most_joined = min(bitCount(second.mask), most_bits - second.shift);
    while (joined < most_joined && size_of_block(bucket, joined + 1) <= capacity) joined++;
    uint size = size_of_block(bucket, joined), segment;
    bool leads_segment = bucket % (1 << joined) == 0 && size > 0 && size <= capacity;
    if (leads_segment) {
        segment = atomicAdd(segment_count, 1);
        atomicAdd(key_count, size);
    }
    if (size > capacity) large[atomicAdd(large_count, 1)] = uvec2(bucket, atomicAdd(tile_count, ceil_div(size, tile)));
    barrier();
    if (bucket == 0) {
        first_segment = atomicAdd(plan.segments, segment_count);
        first_large = atomicAdd(plan.large_buckets, large_count);
        first_tile = atomicAdd(plan.tiles, tile_count);
        atomicAdd(plan.keys_in_segments, key_count);
        grow_grid(GML_SORT_FINISH_GRID, first_segment + segment_count);
        grow_grid(GML_SORT_COUNT_GRID, first_tile + tile_count);
        grow_grid(GML_SORT_SWEEP_GRID, first_tile + tile_count);
    }
    barrier();

    if (leads_segment) segments[first_segment + segment] = Segment(starts[bucket], size, max(second.shift + joined, 1));
    for (uint i = 0; i < large_count; i++) {
        uint counts = (first_large + i) * totals_words;
        BucketTile part = {starts[large[i].x], size_of_block(large[i].x, 0), first_tile + large[i].y, counts + 1};
        for (uint j = bucket; j < totals_words; j += WORKGROUP) bucket_totals[counts + j] = 0;
        for (uint j = bucket; j < ceil_div(part.count, tile); j += WORKGROUP) tiles[part.first_tile + j] = part;
    }
}
