// A thread takes every pixel of its window through a sampler. The image is stored in 2D blocks, and the texture unit
// works out addresses and borders, but it returns fewer words a cycle than a plain load.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) uniform usampler2D image;

uint pixel(int dx, int dy) {
    return textureLod(image, (vec2(own_pixel().xy + ivec2(dx, dy)) + 0.5) * (1 / vec2(extent.xy)), 0).x;
}

void main() {
    if (inside(own_pixel())) outputs[index_of(own_pixel())] = filter_window();
}
