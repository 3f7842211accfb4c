// Thread i reads or updates element i, which is FIELDS floats of a plain array: no padding, and no extension. They lie
// side by side or, with SPLIT, in an array each, where neighbouring threads touch neighbouring floats.
#version 450
#include "element.glsl"

layout(binding = 0) buffer Floats { float floats[]; };

uint address(uint i, uint field) {
#ifdef SPLIT
    return field * count + i;
#else
    return i * FIELDS + field;
#endif
}

void main() {
    uint i = thread_index();
    if (i >= count) return;
    float element[FIELDS];
    for (uint field = 0; field < FIELDS; field++) element[field] = floats[address(i, field)];
#ifdef OPERATION_read
    uint sum = 0;
    for (uint field = 0; field < FIELDS; field++) sum += checksum(element[field]);
    checksums[i] = sum;
#else
    for (uint field = 0; field < FIELDS; field++) floats[address(i, field)] = updated(element[field]);
#endif
}
