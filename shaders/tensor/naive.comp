// A thread computes one element from a row of a and a column of b, without matrix units. A word holds two halves.
#version 450
#include "common.glsl"

layout(local_size_x = 16, local_size_y = DEFAULT_WORKGROUP / 16) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) restrict readonly buffer A { uint a[]; };
layout(binding = 1) restrict readonly buffer B { uint b[]; };
layout(binding = 2) restrict writeonly buffer C { float c[]; };

#define HALF(m, index) unpackHalf2x16(m[(index) / 2] >> (index) % 2 * 16).x

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (row >= n || column >= n) return;
    float sum = 0;
    for (uint k = 0; k < n; k++) sum += HALF(a, row * n + k) * HALF(b, k * n + column);
    c[row * n + column] = sum;
}
