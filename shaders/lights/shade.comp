// A thread lights one pixel. The pixels of a tile walk the same list, so their loads are broadcasts, until depth slices
// give them different ones. A pixel whose list overflowed takes every light: slow, but right. With MASKS a pixel walks
// the set bits of its tile's mask, between the first and the last light that can reach its depth.
#version 450
#include "lights.glsl"
#include "material.glsl"

layout(local_size_x = 8, local_size_y = WORKGROUP / 8) in;
layout(binding = 0) readonly buffer Depth { float depth[]; };
layout(binding = 1) readonly buffer Lights { uvec4 lights[]; };
layout(binding = 2) writeonly buffer Image { uint image[]; };

uint tile_of(uvec2 pixel) { return pixel.y / tile_size * tiles_across + pixel.x / tile_size; }

uint take_every_light(Surface surface) {
    uint sum = 0;
    for (uint i = 0; i < light_count; i++) sum += light_from(lights[i], surface);
    return sum;
}

#if MASKS
layout(binding = 3) readonly buffer Masks { uint masks[]; };

uint shade(uvec2 pixel, Surface surface) {
    uint bin = bin_of(surface.position.z), mask = mask_of(tile_of(pixel)), sum = 0;
    for (uint word = masks[2 * bin] / 32, end = masks[2 * bin + 1]; 32 * word < end; word++)
        for (uint bits = masks[mask + word]; bits != 0; bits &= bits - 1)
            sum += light_from(lights[32 * word + findLSB(bits)], surface);
    return sum;
}
#elif SLICES
layout(binding = 3) readonly buffer Lists { uint lists[]; };

uint shade(uvec2 pixel, Surface surface) {
    uint header = header_of(tile_of(pixel)) + (SLICES > 1 ? 2 * slice_of(surface.position.z) : 0);
    uint first = lists[header], listed = lists[header + 1], sum = 0;
    if (listed == GML_OVERFLOWED) return take_every_light(surface);
    for (uint i = 0; i < listed; i++) sum += light_from(lights[lists[first + i]], surface);
    return sum;
}
#else
uint shade(uvec2 pixel, Surface surface) { return take_every_light(surface); }
#endif

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (pixel.x >= width || pixel.y >= height) return;
    float z = depth[pixel.y * width + pixel.x];
    image[pixel.y * width + pixel.x] = shade(pixel, surface_at(vec3(floor(slope_at(pixel) * z), z)));
}
