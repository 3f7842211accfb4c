// Zeroes one word a thread.
#version 450
#include "common.glsl"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) writeonly buffer Out { uint words[]; };

void main() {
    if (thread_index() < count) words[thread_index()] = 0;
}
