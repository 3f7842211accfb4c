// Joins the splits of a sequence. A workgroup takes 32 columns of one query head, with eight threads to a split. Each
// split's sums count by how its peak compares with the highest.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "softmax.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint splits; };
layout(binding = 0) readonly buffer Records { vec4 records[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

const uint SPLITS_AT_ONCE = WORKGROUP / 8;
shared vec4 partial_sums[WORKGROUP];
shared vec2 peaks_and_totals[SPLITS_AT_ONCE];

void main() {
    uint query_head = group_index() / 4, thread = gl_LocalInvocationIndex, vector = group_index() % 4 * 8 + thread % 8;
    float peak = NO_SCORE, total = 0;
    vec4 sum = vec4(0);
    for (uint split = thread / 8; split < splits; split += SPLITS_AT_ONCE) {
        uint record = (query_head * splits + split) * RECORD_VECTORS;
        vec2 its = records[record + RECORD_VECTORS - 1].xy;
        vec2 weights = weight_of(vec2(peak, its.x), max(peak, its.x));
        sum = weights.x * sum + weights.y * records[record + vector];
        total = weights.x * total + weights.y * its.y;
        peak = max(peak, its.x);
    }
    partial_sums[thread] = sum;
    if (thread % 8 == 0) peaks_and_totals[thread / 8] = vec2(peak, total);
    barrier();
    if (thread >= 32) return;
    [[unroll]] for (uint i = 0; i < SPLITS_AT_ONCE; i++) peak = max(peak, peaks_and_totals[i].x);
    vec2 column = vec2(0); // its sum, and that of the weights
    [[unroll]] for (uint i = 0; i < SPLITS_AT_ONCE; i++)
        column += weight_of(peaks_and_totals[i].x, peak) *
                  vec2(partial_sums[8 * i + thread / 4][thread % 4], peaks_and_totals[i].y);
    result[32 * group_index() + thread] = column.x / column.y;
}
