// The same in GLSL.
#version 450

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { mat4 transform; uint count; };
layout(binding = 0) readonly buffer Points { vec4 points[]; };
layout(binding = 1) writeonly buffer Moved { vec4 moved[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) moved[i] = transform * points[i];
}
