// A thread takes its window through a sampler, with gathers that return 2 x 2 pixels each. The image is stored in 2D
// blocks, and the texture unit works out addresses and borders. Integer pixels cannot be filtered.
#version 450
#include "grid.glsl"
#include "filter.glsl"

layout(binding = 0) uniform usampler2D image;

// The window's side is odd, so its last gathers reach one pixel past it.
Sums weigh(uint word, int dx, int dy) {
    return max(dx, dy) > RADIUS ? Sums(0) : weights_along_x(dx) * weights_along_y(dy) * word;
}

void main() {
    if (!inside(own_pixel())) return;
    Sums sums = Sums(0);
    [[unroll]] for (int dy = -RADIUS; dy <= RADIUS; dy += 2) {
        [[unroll]] for (int dx = -RADIUS; dx <= RADIUS; dx += 2) {
            uvec4 four = textureGather(image, vec2(own_pixel().xy + ivec2(dx, dy) + 1) * (1 / vec2(extent.xy)));
            sums += weigh(four.w, dx, dy) + weigh(four.z, dx + 1, dy);
            sums += weigh(four.x, dx, dy + 1) + weigh(four.y, dx + 1, dy + 1);
        }
    }
    outputs[index_of(own_pixel())] = finish(sums);
}
