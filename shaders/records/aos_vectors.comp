// Array of structures, moved in the widest vectors that fit. Neighbouring threads are still a whole record apart, but
// one request now carries up to four fields, so the caches serve a quarter as many.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"

#if FIELDS % 4 == 0 && FIELDS_USED % 4 == 0
#define Vector vec4
const uint WIDTH = 4;
#elif FIELDS % 2 == 0 && FIELDS_USED % 2 == 0
#define Vector vec2
const uint WIDTH = 2;
#else
#define Vector float
const uint WIDTH = 1;
#endif
const uint VECTORS = FIELDS / WIDTH, VECTORS_USED = FIELDS_USED / WIDTH;

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Records { Vector vectors[]; };

uint address(uint record, uint vector) { return record * VECTORS + vector; }

void main() {
    uint record = thread_index();
    if (record >= count) return;
    Vector loaded[VECTORS_USED]; // all loads come before any store, so they are in flight together
    [[unroll]] for (uint v = 0; v < VECTORS_USED; v++) loaded[v] = vectors[address(record, v)];
    [[unroll]] for (uint v = 0; v < VECTORS_USED; v++) vectors[address(record, v)] = 0.5 * loaded[v] + 1.0;
}
