// A 3x3 box blur with clamped borders, from a storage image or through a sampler.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
#if SAMPLED
layout(binding = 0) uniform sampler2D source;
vec4 texel(ivec2 at, ivec2 size) { return textureLod(source, (at + 0.5) / size, 0); }
#else
layout(binding = 0, rgba8) readonly uniform image2D source;
vec4 texel(ivec2 at, ivec2 size) { return imageLoad(source, clamp(at, ivec2(0), size - 1)); }
#endif
layout(binding = 1, rgba8) writeonly uniform image2D blurred;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(blurred);
    if (any(greaterThanEqual(at, size))) return;
    vec4 sum = vec4(0);
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) sum += texel(at + ivec2(x, y), size);
    imageStore(blurred, at, sum / 9);
}
