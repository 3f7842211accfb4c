// Thread i loads word i, or a VECTOR of words, unpacks the narrow numbers in each, maps them and packs them again. It
// needs no optional feature, and a load never asks for less than 4 bytes.
#version 450
#include "common.glsl"

#if VECTOR == 1
#define Words uint
#elif VECTOR == 2
#define Words uvec2
#else
#define Words uvec4
#endif

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer Source { Words source[]; };
layout(binding = 1) writeonly buffer Target { Words target[]; };

uint mapped(uint word) {
#if FLOAT && BITS == 16
    return packHalf2x16(0.5 * unpackHalf2x16(word) + 1.0);
#elif FLOAT
    return floatBitsToUint(0.5 * uintBitsToFloat(word) + 1.0);
#else
    uint result = 0;
    for (int shift = 0; shift < 32; shift += BITS) result |= ((3 * (word >> shift) + 1) & (~0u >> (32 - BITS))) << shift;
    return result;
#endif
}
uvec2 mapped(uvec2 words) { return uvec2(mapped(words.x), mapped(words.y)); }
uvec4 mapped(uvec4 words) { return uvec4(mapped(words.xy), mapped(words.zw)); }

void main() {
    uint i = thread_index();
    if (i < count) target[i] = mapped(source[i]);
}
