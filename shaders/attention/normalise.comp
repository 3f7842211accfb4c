// The second of three passes. A workgroup turns one query head's scores into weights that add up to 1.
#version 450
#define ROW_THREADS WORKGROUP
#include "row_reduce.glsl"
#include "softmax.glsl"

layout(push_constant) uniform Push { uint tokens; };
layout(binding = 0) buffer Scores { float scores[]; };

void main() {
    uint first = group_index() * tokens + thread_in_row(), end = (group_index() + 1) * tokens;
    float peak = NO_SCORE, total = 0;
    for (uint i = first; i < end; i += WORKGROUP) peak = max(peak, scores[i]);
    peak = row_max(peak);
    for (uint i = first; i < end; i += WORKGROUP) total += weight_of(scores[i], peak);
    total = row_sum(total);
    for (uint i = first; i < end; i += WORKGROUP) scores[i] = weight_of(scores[i], peak) / total;
}
