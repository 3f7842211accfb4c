// A thread loads nothing, does ROUNDS multiply-adds and stores one float at its place in the grid. Addresses hardly
// matter here; what does is whether every lane of every subgroup has a thread.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "push.glsl"

layout(binding = 0) writeonly buffer Results { float results[]; };

void main() {
    uint i = word_by_row();
    if (i >= count) return;
    float value = float(i % 1021);
    [[unroll]] for (uint k = 0; k < ROUNDS; k++) value = fma(value, factor, term);
    results[i] = value;
}
