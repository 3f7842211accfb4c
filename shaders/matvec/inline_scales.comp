// A workgroup takes a row, and each thread a word of weights at a time. The blocks lie as in a GGUF file: a 2-byte
// scale, then 16 or 32 bytes of weights. Every other block is thus out of line with 4-byte words, so a word takes two
// 16-bit loads. f16 weights have no scales, and are read as in scales_apart.comp.
#version 450
#if BITS < 16
#extension GL_EXT_shader_16bit_storage : require
#endif
#define Sum float
#include "plain.glsl"

#if BITS < 16
layout(binding = 0) readonly buffer Weights { uint16_t halves[]; };
#else
layout(binding = 0) readonly buffer Weights { uint words[]; };
#endif

void main() {
    uint row = group_index();
    if (row >= rows) return;
    float sum = 0;
    for (uint i = gl_LocalInvocationIndex; i < blocks * BLOCK_WORDS; i += WORKGROUP) {
        uint block = i / BLOCK_WORDS, j = i % BLOCK_WORDS;
#if BITS < 16
        uint start = (row * blocks + block) * (1 + 2 * BLOCK_WORDS);
        float scale = unpackHalf2x16(uint(halves[start])).x;
        uint word = uint(halves[start + 1 + 2 * j]) | uint(halves[start + 2 + 2 * j]) << 16;
        sum += scale * dot_word(word, load_operand(block, j));
#else
        sum += dot_word(words[row * blocks * BLOCK_WORDS + i], load_operand(block, j));
#endif
    }
    sum = workgroup_total(sum);
    if (gl_LocalInvocationIndex == 0) y[row] = sum;
}
