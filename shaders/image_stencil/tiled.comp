// A workgroup loads its pixels and a halo of RADIUS into shared memory, each once. The border is dealt with there, so
// a tap is a shared load at a constant offset.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };

const int WIDTH = GROUP_X + 2 * RADIUS, STAGED = WIDTH * (GROUP_Y + 2 * RADIUS);
shared uint tile[STAGED];

uint pixel(int dx, int dy) {
    ivec2 own = ivec2(gl_LocalInvocationID.xy) + RADIUS;
    return tile[(own.y + dy) * WIDTH + own.x + dx];
}

void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy) - RADIUS;
    [[unroll]] for (uint start = 0; start < STAGED; start += GROUP_X * GROUP_Y) {
        uint i = min(start + gl_LocalInvocationIndex, STAGED - 1);
        uint word = LOAD(inputs, ivec3(corner + ivec2(i % WIDTH, i / WIDTH), 0));
        if (start + gl_LocalInvocationIndex < STAGED) tile[i] = word;
    }
    barrier();
    if (inside(own_pixel())) outputs[index_of(own_pixel())] = filter_window();
}
