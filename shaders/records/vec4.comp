// Thread i keeps its vec3 in vec4 i. That takes the room of a padded vec3, but the shader owns the fourth float, so one
// 16-byte store can replace the element, where a vec3 must leave its padding alone.
#version 450
#include "element.glsl"

layout(binding = 0) buffer Elements { vec4 elements[]; };

void main() {
    uint i = thread_index();
    if (i >= count) return;
    vec4 element = elements[i];
#ifdef OPERATION_read
    checksums[i] = checksum(element.xyz);
#else
    elements[i] = vec4(updated(element.xyz), 1.0);
#endif
}
