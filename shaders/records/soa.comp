// Structure of arrays: each field has an array of its own, and thread i updates element i of some of them.
// Neighbouring threads touch neighbouring floats, and the arrays of unused fields are never read.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Records { float values[]; };

void main() {
    uint record = thread_index();
    if (record >= count) return;
    for (uint field = 0; field < FIELDS_USED; field++) {
        uint i = field * count + record;
        values[i] = 0.5 * values[i] + 1.0;
    }
}
