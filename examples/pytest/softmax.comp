#version 450
// Softmax of each row. A workgroup takes one row, and its threads read neighbouring columns, so loads coalesce.
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Scores { float scores[]; };
layout(binding = 1) writeonly buffer Weights { float weights[]; };
layout(push_constant) uniform Push { uint columns; };

shared float partial[WORKGROUP];

float across_workgroup(float value, bool largest) {
    uint thread = gl_LocalInvocationID.x;
    partial[thread] = value;
    for (uint width = WORKGROUP / 2; width > 0; width /= 2) {
        barrier();
        if (thread < width) {
            float other = partial[thread + width];
            partial[thread] = largest ? max(partial[thread], other) : partial[thread] + other;
        }
    }
    barrier();
    value = partial[0];
    barrier();
    return value;
}

void main() {
    uint first = gl_WorkGroupID.x * columns + gl_LocalInvocationID.x, end = (gl_WorkGroupID.x + 1) * columns;
    float top = -3e38, sum = 0;
    for (uint i = first; i < end; i += WORKGROUP)
        top = max(top, scores[i]);
    top = across_workgroup(top, true);
    for (uint i = first; i < end; i += WORKGROUP)
        sum += exp(scores[i] - top);
    sum = across_workgroup(sum, false);
    for (uint i = first; i < end; i += WORKGROUP)
        weights[i] = exp(scores[i] - top) / sum;
}
