// The same sums, but a workgroup first loads its tile and halo into shared memory, each word once. That costs a barrier
// and the halo, and wins when a tap is cheaper from shared memory than from the cache.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

const uint TILE = WORKGROUP * PER_THREAD, STAGED = TILE + 2 * RADIUS;
shared uint tile[STAGED];

void main() {
    uint first = group_index() * TILE;
    for (uint start = 0; start < STAGED; start += WORKGROUP) {
        uint i = start + gl_LocalInvocationIndex;
        if (i < STAGED && first + i < count + 2 * RADIUS) tile[i] = inputs[first + i];
    }
    barrier();
    for (uint k = 0; k < PER_THREAD; k++) {
        uint i = k * WORKGROUP + gl_LocalInvocationIndex;
        if (first + i >= count) return;
        uint sum = 0;
        for (uint tap = 0; tap <= 2 * RADIUS; tap++) sum += tile[i + tap];
        outputs[first + i] = sum;
    }
}
