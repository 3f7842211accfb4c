// A workgroup takes a row, and each thread a word of weights at a time. The scales have a buffer of their own, so the
// weights are aligned and neighbouring threads read neighbouring words.
#version 450
#define Sum float
#include "plain.glsl"

layout(binding = 0) readonly buffer Weights { uint words[]; };
#if BITS < 16
layout(binding = 1) readonly buffer Scales { uint scale_pairs[]; };
float scale_at(uint index) { return unpackHalf2x16(scale_pairs[index / 2] >> index % 2 * 16).x; }
#else
float scale_at(uint index) { return 1; }
#endif

void main() {
    uint row = group_index();
    if (row >= rows) return;
    float sum = 0;
    for (uint i = gl_LocalInvocationIndex; i < blocks * BLOCK_WORDS; i += WORKGROUP) {
        uint block = i / BLOCK_WORDS, j = i % BLOCK_WORDS;
        float scale = scale_at(row * blocks + block);
        uint word = words[row * blocks * BLOCK_WORDS + i];
        sum += scale * dot_word(word, load_operand(block, j));
    }
    sum = workgroup_total(sum);
    if (gl_LocalInvocationIndex == 0) y[row] = sum;
}
