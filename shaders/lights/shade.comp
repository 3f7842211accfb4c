// A thread lights one pixel from its list. The pixels of a tile walk the same list, so their loads are broadcasts,
// until depth slices give them different ones. A pixel whose list overflowed takes every light: slow, but right.
//
// Positions are whole numbers, so a distance within a light's radius is exact and the sum is the same in any order.
#version 450
#include "lights.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Depth { float depth[]; };
layout(binding = 1) readonly buffer Lights { uvec4 lights[]; };
layout(binding = 2) writeonly buffer Image { uint image[]; };
#if SLICES
layout(binding = 3) readonly buffer Lists { uint lists[]; };
#endif

// Above a light's radius lies its intensity.
uint light_from(uvec4 light, vec3 position) {
    vec3 offset = centre_of(light) - position;
    return uint(max(radius_of(light) * radius_of(light) - dot(offset, offset), 0)) * (light.w >> 16);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (pixel.x >= width || pixel.y >= height) return;
    float z = depth[pixel.y * width + pixel.x];
    vec3 position = vec3(floor(slope_at(pixel) * z), z);
    uint sum = 0, listed = GML_OVERFLOWED;
#if SLICES
    uint tile = pixel.y / tile_size * tiles_across + pixel.x / tile_size;
    uint header = header_of(tile) + (SLICES > 1 ? 2 * slice_of(z) : 0), first = lists[header];
    listed = lists[header + 1];
    if (listed != GML_OVERFLOWED)
        for (uint i = 0; i < listed; i++) sum += light_from(lights[lists[first + i]], position);
#endif
    if (listed == GML_OVERFLOWED)
        for (uint i = 0; i < light_count; i++) sum += light_from(lights[i], position);
    image[pixel.y * width + pixel.x] = sum;
}
