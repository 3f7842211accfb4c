// z = scale * x + y, a float a thread.
#version 450

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; float scale; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Z { float z[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) z[i] = scale * x[i] + y[i];
}
