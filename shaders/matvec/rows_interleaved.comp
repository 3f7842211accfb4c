// A workgroup takes four rows, whose words alternate in memory. One 16-byte load brings a thread the same word of all
// four, so each activation that it loads is used four times.
#version 450
#define Sum vec4
#include "plain.glsl"
#include "quads.glsl"

void main() {
    uint quad = group_index();
    if (4 * quad >= rows) return;
    vec4 sum = vec4(0);
    for (uint i = gl_LocalInvocationIndex; i < blocks * BLOCK_WORDS; i += WORKGROUP) {
        uint block = i / BLOCK_WORDS, j = i % BLOCK_WORDS;
        vec4 scales = unpack_scales(load_scales(quad * blocks + block));
        uvec4 words = quads[quad * blocks * BLOCK_WORDS + i];
        Operand operand = load_operand(block, j);
        [[unroll]] for (uint r = 0; r < 4; r++) sum[r] += scales[r] * dot_word(words[r], operand);
    }
    sum = workgroup_total(sum);
    uint r = gl_LocalInvocationIndex;
    if (r < 4 && 4 * quad + r < rows) y[4 * quad + r] = sum[r];
}
