// The same arithmetic with a dispatch between two exchanges. Shared memory and registers do not outlive a dispatch, so
// each thread stores its word to a buffer, and the next dispatch loads it and its neighbour's.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "random.h"
#include "on_chip.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed, exchanges_done; };
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint x = exchanges_done == 0 ? gml_first_word(seed, i) : inputs[i] + 2 * inputs[gml_ring_neighbour(i)];
    if (exchanges_done < EXCHANGES)
        [[unroll]] for (uint k = 0; k < GML_TILE_STEPS / EXCHANGES; k++) x = gml_churn(x, GML_FACTOR_A);
    outputs[i] = x;
}
