// Copies 16-byte vectors. Threads past the last one copy the first ones again: more work, for the same output.
#version 450

layout(local_size_x = 256) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 1) writeonly buffer Target { uvec4 target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count) i -= count;
    target[i] = source[i];
}
