// A five-point stencil in workgroups of 16 by 16, so that a request covers two rows.
#version 450
#include "../glsl.h"

KERNEL(uint, uint) {
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    uint row = y * SIDE, above = (y - 1) % SIDE * SIDE, below = (y + 1) % SIDE * SIDE;
    uint sum = source[row + x] + source[row + (x - 1) % SIDE] + source[row + (x + 1) % SIDE];
    target[row + x] = sum + source[above + x] + source[below + x];
}
