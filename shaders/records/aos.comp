// Array of structures: thread i updates fields of record i, which lie side by side. Neighbouring threads are a whole
// record apart, so each load drags in the fields around the one that it wants.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Records { float values[]; };

void main() {
    uint record = thread_index();
    if (record >= count) return;
    for (uint field = 0; field < FIELDS_USED; field++) {
        uint i = record * FIELDS + field;
        values[i] = 0.5 * values[i] + 1.0;
    }
}
