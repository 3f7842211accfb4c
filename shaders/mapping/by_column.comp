// The 2D copy with x and y swapped: x picks the row. Neighbouring threads are now a whole row apart, so a subgroup
// touches many sectors and uses little of each.
#version 450
#include "copy.glsl"

void main() {
    uint row = gl_GlobalInvocationID.x, column = gl_GlobalInvocationID.y;
    uint i = row * width + column;
    if (row < height && column < width && i < count) target[i] = source[i];
}
