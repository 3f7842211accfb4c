// What a word of weights holds, and its dot product with the activations.
// A block is 32 weights of BITS bits, so BITS words. Below 16 bits it has an f16 scale, and as in GGUF's Q8_0 and Q4_0:
//   8 bits: byte i is weight i, signed.
//   4 bits: byte i holds weight i in its low nibble and weight i + 16 in its high one, each plus 8.
#ifndef FORMATS_GLSL
#define FORMATS_GLSL
#extension GL_EXT_control_flow_attributes : require
#ifndef DIGITS
#define DIGITS 0
#endif
#if (INTEGER_ACTIVATIONS || DIGITS) && HAS_INTEGER_DOT
// dotPacked4x8EXT of GL_EXT_integer_dot_product, spelled so that older compilers take it too.
#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int signed_dot(uint a, uint b, spirv_literal int packing);
#endif
#include "common.glsl"

const uint BLOCK_WORDS = BITS;

ivec4 signed_bytes(uint word) { return ivec4(word << 24, word << 16, word << 8, word) >> 24; }

int dot_bytes(uint a, uint b) {
#if (INTEGER_ACTIVATIONS || DIGITS) && HAS_INTEGER_DOT
    return signed_dot(a, b, 0);
#else
    ivec4 products = signed_bytes(a) * signed_bytes(b);
    return products.x + products.y + products.z + products.w;
#endif
}

uint low_nibbles(uint word) { return word & 0x0f0f0f0fu; }
uint high_nibbles(uint word) { return word >> 4 & 0x0f0f0f0fu; }

// Never 0, so that it can divide.
float largest_of(vec4 v) { return max(max(max(v.x, v.y), max(v.z, v.w)), 1e-30); }

// As signed bytes, on a scale where `peak` is 127.
uint quantise_four(vec4 x, float peak) {
    // Adding 2^23 rounds to a whole number, which is left in the float's low byte. It is faster than int().
    uvec4 q = floatBitsToUint(fma(x, vec4(127 / peak), vec4(8388608.0 + 128.0)));
    return (q.x + (q.y << 8) + (q.z << 16) + (q.w << 24) - floatBitsToUint(8388608.0)) ^ 0x80808080u;
}

// A block of 32 activations as signed bytes. Gives their scale.
float quantise(vec4 x[8], out uint bytes[8]) {
    vec4 peaks = abs(x[0]);
    [[unroll]] for (uint i = 1; i < 8; i++) peaks = max(peaks, abs(x[i]));
    float peak = largest_of(peaks);
    [[unroll]] for (uint i = 0; i < 8; i++) bytes[i] = quantise_four(x[i], peak);
    return peak * (1.0 / 127);
}

#endif
