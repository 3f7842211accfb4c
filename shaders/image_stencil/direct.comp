// A thread loads every pixel of its window from the buffer. Threads along x load neighbouring words, and the windows of
// a workgroup overlap, so the first-level cache serves most taps.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };

uint pixel(int dx, int dy) { return LOAD(inputs, own_pixel() + ivec3(dx, dy, 0)); }

void main() {
    if (inside(own_pixel())) outputs[index_of(own_pixel())] = filter_window();
}
