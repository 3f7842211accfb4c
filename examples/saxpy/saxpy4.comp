// z = scale * x + y, four floats a thread. The count is a multiple of 4.
#version 450

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; float scale; };
layout(binding = 0) readonly buffer X { vec4 x[]; };
layout(binding = 1) readonly buffer Y { vec4 y[]; };
layout(binding = 2) writeonly buffer Z { vec4 z[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count / 4) z[i] = scale * x[i] + y[i];
}
