// Readies one tile of a large bucket for the sweeps: counts its low digits, and clears its posts.
#version 450
#extension GL_EXT_control_flow_attributes : require
#define WORKGROUP (1 << DIGIT_BITS)
#include "common.glsl"
#include "buckets.glsl"
#include "sweep.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint key_stride, tile, stays_in_place; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) uniform Plan { gml_sort_plan plan; };
layout(binding = 2) readonly buffer Tiles { BucketTile tiles[]; };
layout(binding = 3) buffer Totals { uint bucket_totals[]; };
layout(binding = 4) writeonly buffer Table { uint head[GML_SORT_TICKET_WORDS + GML_SORT_TOTAL_WORDS], posts[]; };

const uint LOADS = 12;

shared uint counts[LOW_PASSES][WORKGROUP];

void main() {
    uint thread = gl_LocalInvocationIndex, index = group_index();
    if (index >= plan.tiles) return;
    BucketTile bucket = tiles[index];
    uint first = bucket.first + (index - bucket.first_tile) * tile, end = min(first + tile, bucket.first + bucket.count);
    uint any_key = keys[bucket.first * key_stride];
    bool needs_sorting = stays_in_place == 0;
    posts[index * WORKGROUP + thread] = GML_SORT_NO_POST(2u);
    [[unroll]] for (uint pass = 0; pass < LOW_PASSES; pass++) counts[pass][thread] = 0;
    barrier();
    for (uint at = first + thread; at < end; at += LOADS * WORKGROUP) {
        uint loaded[LOADS];
        [[unroll]] for (uint i = 0; i < LOADS; i++) loaded[i] = keys[min(at + i * WORKGROUP, end - 1) * key_stride];
        [[unroll]] for (uint i = 0; i < LOADS; i++) {
            needs_sorting = needs_sorting || loaded[i] != any_key;
            [[unroll]] for (uint pass = 0; pass < LOW_PASSES; pass++)
                if (at + i * WORKGROUP < end)
                    atomicAdd(counts[pass][loaded[i] >> plan.digits[2 + pass].shift & plan.digits[2 + pass].mask], 1);
        }
    }
    barrier();
    if (needs_sorting) atomicOr(bucket_totals[bucket.totals - 1], 1);
    [[unroll]] for (uint pass = 0; pass < LOW_PASSES; pass++)
        if (counts[pass][thread] > 0)
            atomicAdd(bucket_totals[bucket.totals + pass * WORKGROUP + thread], counts[pass][thread]);
}
