// A job that keeps the multipliers busy and leaves the memory idle: each thread loads the state of a random number
// generator, advances it many steps and stores it. Few threads make it narrow, so that most of the device is free.
#version 450
#extension GL_EXT_control_flow_attributes : require
#define WORKGROUP 128
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, steps, factor, term; };
layout(binding = 0) buffer States { uint states[]; };

const uint UNROLLED = 32;

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint state = states[i];
    for (uint done = 0; done < steps; done += UNROLLED)
        [[unroll]] for (uint k = 0; k < UNROLLED; k++) state = state * factor + term;
    states[i] = state;
}
