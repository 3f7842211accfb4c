// A workgroup of 32 takes one KV head and its split of the sequence: every `splits`th tile of 32 tokens. A thread
// scores one token, and then adds four columns of the tile's values. When a higher score turns up, what has been summed
// so far is scaled down to match, so no score goes to memory. merge.comp joins the splits in the same way.
#version 450
#include "cache.glsl"
#include "token_scores.glsl"

layout(binding = 2) readonly buffer Values { uvec2 values[]; };
layout(binding = 3) writeonly buffer Records { vec4 records[]; };

shared vec4 tile[WORKGROUP]; // its scores, and then its weights

void main() {
    uint head = group_index() % GML_KV_HEADS, split = group_index() / GML_KV_HEADS, thread = gl_LocalInvocationIndex;
    if (split >= splits) return;
    load_queries(head);
    vec4 peak = vec4(NO_SCORE), total = vec4(0); // of the four query heads
    mat4 sums = mat4(0);                         // a column for each of them
    for (uint first = split * WORKGROUP; first < tokens; first += splits * WORKGROUP) {
        uint count = min(WORKGROUP, tokens - first);
        vec4 scores = thread < count ? scores_of(head, first + thread) : vec4(NO_SCORE);
        tile[thread] = scores;
        barrier();
        vec4 old_peak = peak;
        for (uint t = 0; t < count; t++) peak = max(peak, tile[t]);
        vec4 shrink = weight_of(old_peak, peak);
        total *= shrink;
        [[unroll]] for (uint h = 0; h < 4; h++) sums[h] *= shrink[h];
        barrier();
        tile[thread] = weight_of(scores, peak);
        barrier();
        for (uint t = 0; t < count; t++) {
            uvec2 value = values[2 * cache_index(head, first + t, thread / 2) + thread % 2];
            sums += outerProduct(floats_of(value.xyxy, 0), tile[t]);
            total += tile[t];
        }
        barrier();
    }
    [[unroll]] for (uint h = 0; h < 4; h++) {
        uint record = ((4 * head + h) * splits + split) * RECORD_VECTORS;
        records[record + thread] = sums[h];
        if (thread == 0) records[record + RECORD_VECTORS - 1] = vec4(peak[h], total[h], 0, 0);
    }
}
