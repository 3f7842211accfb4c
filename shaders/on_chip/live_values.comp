// A thread keeps LIVE values and makes the same number of multiply-adds whatever LIVE is. Between runs of them it sums
// `loads` words in a plain loop, with neighbouring threads on neighbouring words. The values hold their registers while
// the thread waits, so the more there are, the fewer threads fit and the fewer loads are in flight.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "random.h"
#include "on_chip.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed, passes, loads, factor; };
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    // Making the values and combining them are full runs too, or their cost would grow with LIVE.
    uint values[LIVE], x = gml_first_word(seed, i);
    [[unroll]] for (uint k = 0; k < GML_UPDATES; k++) values[k % LIVE] = x = x * factor + 1;

    uint loaded = 0, at = i;
    [[dont_unroll]] for (uint pass = 0; pass < passes; pass++) {
        [[unroll]] for (uint k = 0; k < GML_UPDATES; k++)
            values[k % LIVE] = values[k % LIVE] * factor + values[(k + 1) % LIVE];
        [[dont_unroll]] for (uint load = 0; load < loads; load++, at += count) loaded += inputs[at];
    }

    [[unroll]] for (uint k = 0; k < GML_UPDATES; k++) x = x * factor + values[k % LIVE];
    outputs[i] = x + loaded;
}
