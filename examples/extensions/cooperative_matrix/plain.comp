// C = A B for square matrices of halves, summed in floats. A thread makes one element, and its neighbours read
// neighbouring columns of B.
#version 450
#extension GL_EXT_shader_16bit_storage : require

layout(local_size_x = 16, local_size_y = 8) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0;
    for (uint k = 0; k < n; k++) sum += float(a[row * n + k]) * float(b[k * n + column]);
    c[row * n + column] = sum;
}
