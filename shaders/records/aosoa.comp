// Array of structures of arrays: BLOCK records form a small structure of arrays. Neighbouring threads touch runs of
// BLOCK floats, so unused fields stay in memory once such a run fills the unit that memory moves.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Records { float values[]; };

uint address(uint record, uint field) { return (record / BLOCK * FIELDS + field) * BLOCK + record % BLOCK; }

void main() {
    uint record = thread_index();
    if (record >= count) return;
    float loaded[FIELDS_USED]; // all loads come before any store, so they are in flight together
    [[unroll]] for (uint f = 0; f < FIELDS_USED; f++) loaded[f] = values[address(record, f)];
    [[unroll]] for (uint f = 0; f < FIELDS_USED; f++) values[address(record, f)] = 0.5 * loaded[f] + 1.0;
}
