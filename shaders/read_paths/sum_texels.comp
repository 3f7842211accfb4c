// A thread sums 16-byte texels of one table; patterns.h says which. PATH changes only the table's declaration, and with
// it the cache that a read goes through and, for an image, the order of the texels in memory.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "random.h"
#include "patterns.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed, x_bits, y_bits; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

ivec2 position(uint index) { return ivec2(index & ((1u << x_bits) - 1), index >> x_bits); }

#if defined(PATH_storage_buffer)
layout(binding = 0) buffer Table { uvec4 table[]; };
uvec4 texel(uint index) { return table[index]; }
#elif defined(PATH_readonly_buffer)
layout(binding = 0) readonly restrict buffer Table { uvec4 table[]; };
uvec4 texel(uint index) { return table[index]; }
#elif defined(PATH_uniform_buffer)
layout(binding = 0) uniform Table { uvec4 table[TEXELS]; };
uvec4 texel(uint index) { return table[index]; }
#elif defined(PATH_texel_buffer)
layout(binding = 0) uniform usamplerBuffer table;
uvec4 texel(uint index) { return texelFetch(table, int(index)); }
#elif defined(PATH_sampled_image)
layout(binding = 0) uniform usampler2D table;
uvec4 texel(uint index) { return texelFetch(table, position(index), 0); }
#else
layout(binding = 0, rgba32ui) readonly uniform uimage2D table;
uvec4 texel(uint index) { return imageLoad(table, position(index)); }
#endif

void main() {
    uint i = thread_index();
    if (i >= count) return;
    uint noise = gml_random_bits(~seed, i);
    uvec4 sum = uvec4(0);
    [[unroll]] for (uint k = 0; k < GML_READS; k++) sum += texel(gml_texel_of(PATTERN, i, k, noise, x_bits, y_bits));
    sums[i] = sum.x + sum.y + sum.z + sum.w;
}
