// Every thread takes one of two paths of equal length, and touches no memory on the way. A subgroup has one instruction
// stream, so if its lanes disagree it runs both paths, each with some lanes idle.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "random.h"
#include "on_chip.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed, run_length, threshold, steps; };
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };

// The length is a run-time value, which keeps the compiler from merging the two paths.
uint follow_path(uint x, uint factor) {
    for (uint done = 0; done < steps; done += 32)
        [[unroll]] for (uint k = 0; k < 32; k++) x = gml_churn(x, factor);
    return x;
}

void main() {
    uint i = thread_index(), x = gml_first_word(seed, i);
    bool takes_b = ((i % GML_THREAD_PERIOD) & run_length) != 0 || x < threshold;
#if defined(FORM_branch)
    [[dont_flatten]] if (takes_b) x = follow_path(x, GML_FACTOR_B);
    else x = follow_path(x, GML_FACTOR_A);
#elif defined(FORM_select_result)
    // Arithmetic, since a compiler may turn a select back into a branch.
    uint a = follow_path(x, GML_FACTOR_A), b = follow_path(x, GML_FACTOR_B);
    x = a + (b - a) * uint(takes_b);
#elif defined(FORM_select_operand)
    x = follow_path(x, takes_b ? GML_FACTOR_B : GML_FACTOR_A);
#else
#error FORM must be branch, select_result or select_operand
#endif
    if (i < count) outputs[i] = x;
}
