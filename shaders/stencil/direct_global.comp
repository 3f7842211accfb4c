// Output i sums the inputs i to i + 2 * RADIUS, straight from global memory. Neighbouring threads load almost the same
// words, and it is left to the first-level cache to notice.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

void main() {
    // All loads come before any store, so as many are in flight as in the tiled version.
    uint first = group_index() * PER_THREAD * WORKGROUP + gl_LocalInvocationIndex;
    uint sums[PER_THREAD];
    for (uint k = 0; k < PER_THREAD; k++) {
        uint i = first + k * WORKGROUP;
        sums[k] = 0;
        for (uint tap = 0; tap <= 2 * RADIUS; tap++) sums[k] += inputs[min(i, count - 1) + tap];
    }
    for (uint k = 0; k < PER_THREAD; k++) {
        uint i = first + k * WORKGROUP;
        if (i < count) outputs[i] = sums[k];
    }
}
