// What the passes of the light assignment share. Everything is in view space, with y pointing down.
#include "common.glsl"
#include "sphere.glsl"
#include "lights.h"

layout(push_constant) uniform Push { uint width, height, light_count, tile_size, tiles_across, tiles, capacity; };

// A tile's depths: their range, and a bit for each slice that holds a pixel.
struct Depths { float nearest, farthest; uint slices; };

uvec2 tile_origin(uint tile) { return uvec2(tile % tiles_across, tile / tiles_across) * tile_size; }
vec2 slope_at(uvec2 pixel) { return vec2(ivec2(GML_SLOPE(pixel, uvec2(width, height), width))) / GML_FOCAL; }

// The exponent and two bits of the mantissa are a logarithm that every device agrees on.
uint slice_of(float depth) {
    return (floatBitsToUint(clamp(depth, GML_NEAR, GML_FAR - 1)) - floatBitsToUint(float(GML_NEAR))) >> 21;
}

// The lists' buffer holds SLICES (first, length) pairs for each tile, then `capacity` words for each tile's lights.
uint header_of(uint tile) { return 2 * SLICES * tile; }
uint room_of(uint tile) { return header_of(tiles) + tile * capacity; }

uint bin_of(float depth) { return uint(clamp(depth, 0, GML_FAR - 1)) / (GML_FAR / GML_BINS); }

// The masks' buffer holds a (first, end) pair of sorted lights for each bin, then a bit a light for each tile.
uint mask_of(uint tile) { return 2 * GML_BINS + tile * ceil_div(light_count, 32); }

struct Frustum { vec4 slopes, scales; float nearest, farthest; };

Frustum frustum_of(uint tile, Depths depths) {
    vec4 slopes = vec4(slope_at(tile_origin(tile)), slope_at(tile_origin(tile) + tile_size - 1));
    return Frustum(slopes, inversesqrt(1 + slopes * slopes) * vec4(1, 1, -1, -1), depths.nearest, depths.farthest);
}

// The margin covers rounding here and in the pixels' positions, so rounding can only add a light that does nothing.
bool touches(Frustum frustum, uvec4 light) {
    vec3 centre = centre_of(light);
    float reach = radius_of(light) + 2;
    vec4 sides = (centre.xyxy - frustum.slopes * centre.z) * frustum.scales;
    vec2 ends = vec2(centre.z - frustum.nearest, frustum.farthest - centre.z);
    vec2 least = min(min(sides.xy, sides.zw), ends);
    return min(least.x, least.y) > -reach;
}
