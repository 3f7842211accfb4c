// Arithmetic at its limit: independent chains of fused multiply-adds hide each other's latency, and nothing is loaded.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "streams.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, chain_length; float factor, term; };
layout(binding = 0) writeonly buffer Sums { float sums[]; };

const uint UNROLLED = 32;

void main() {
    uint i = thread_index();
    float chains[GML_FMA_CHAINS];
    [[unroll]] for (uint c = 0; c < GML_FMA_CHAINS; c++) chains[c] = float(i % 1024 + c);
    for (uint done = 0; done < chain_length; done += UNROLLED)
        [[unroll]] for (uint k = 0; k < UNROLLED; k++)
            [[unroll]] for (uint c = 0; c < GML_FMA_CHAINS; c++) chains[c] = fma(chains[c], factor, term);
    float sum = 0;
    [[unroll]] for (uint c = 0; c < GML_FMA_CHAINS; c++) sum += chains[c];
    if (i < count) sums[i] = sum;
}
