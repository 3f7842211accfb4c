// A copy that makes MULTIPLY_ADDS fused multiply-adds on each float on its way. Neighbouring threads move neighbouring
// 16-byte vectors, whose four lanes are independent chains. With few, the memory sets the time; with many, the cores.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; float factor, term; };
layout(binding = 0) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 1) writeonly buffer Outputs { vec4 outputs[]; };

// Long enough to hide the loop's own instructions, short enough for the instruction cache.
const uint UNROLLED = 128;

void main() {
    uint i = thread_index();
    if (i >= count) return;
    vec4 x = inputs[i];
    [[dont_unroll]] for (uint run = 0; run < MULTIPLY_ADDS / UNROLLED; run++)
        [[unroll]] for (uint k = 0; k < UNROLLED; k++) x = fma(x, vec4(factor), vec4(term));
    [[unroll]] for (uint k = 0; k < MULTIPLY_ADDS % UNROLLED; k++) x = fma(x, vec4(factor), vec4(term));
    outputs[i] = x;
}
