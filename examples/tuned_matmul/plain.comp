// C = A B, an element a thread, straight from memory. It is the reference that every tuned configuration must agree with.
#version 450

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    float sum = 0;
    for (uint k = 0; k < n; k++) sum = fma(a[at.y * n + k], b[k * n + at.x], sum);
    c[at.y * n + at.x] = sum;
}
