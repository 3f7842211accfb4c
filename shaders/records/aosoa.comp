// Array of structures of arrays: BLOCK records form a small structure of arrays. Neighbouring threads touch runs of
// BLOCK floats, so unused fields stay in memory once such a run fills a transaction.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Records { float values[]; };

void main() {
    uint record = thread_index();
    if (record >= count) return;
    for (uint field = 0; field < FIELDS_USED; field++) {
        uint i = (record / BLOCK * FIELDS + field) * BLOCK + record % BLOCK;
        values[i] = 0.5 * values[i] + 1.0;
    }
}
