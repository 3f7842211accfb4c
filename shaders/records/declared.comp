// Thread i reads or updates element i of an array that is declared with a LAYOUT qualifier. The code is the same for
// each; the qualifier decides how much padding lies between the floats, and memory moves the padding with them.
#version 450
#extension GL_EXT_scalar_block_layout : enable
#include "element.glsl"

layout(binding = 0, LAYOUT) buffer Elements { ELEMENT elements[]; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
#ifdef OPERATION_read
    checksums[i] = checksum(elements[i]);
#else
    elements[i] = updated(elements[i]);
#endif
}
