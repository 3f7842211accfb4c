// The tuned kernel's arithmetic. An Operand is what depends only on a block's 32 activations, and dot_block() gives
// their dot products with that block of four rows, without the rows' scales.
#if INTEGER_ACTIVATIONS

struct Operand {
    uint bytes[8];
    float scale;
    int bias; // takes away the 8 that is added to each nibble
};

int bias_of(uint bytes) { return BITS == 4 ? dot_bytes(0xf8f8f8f8u, bytes) : 0; }

vec4 dot_block(uvec4 words[BLOCK_WORDS], Operand o) {
    ivec4 sum = ivec4(o.bias);
    [[unroll]] for (uint j = 0; j < BLOCK_WORDS; j++)
        [[unroll]] for (uint r = 0; r < 4; r++) {
#if BITS == 8
            sum[r] += dot_bytes(words[j][r], o.bytes[j]);
#else
            sum[r] += dot_bytes(low_nibbles(words[j][r]), o.bytes[j]);
            sum[r] += dot_bytes(high_nibbles(words[j][r]), o.bytes[j + 4]);
#endif
        }
    return o.scale * vec4(sum);
}

#elif DIGITS

// Float activations at nearly the cost of integer ones. Each is rounded to within 2^-23 of its block's peak, about as a
// float sum would round it, and written as three signed digits of base 256. The rest is exact, in integers.
struct Operand {
    uvec4 digits[3][2];
    float scale;
    int bias;
};

vec4 dot_block(uvec4 words[BLOCK_WORDS], Operand o) {
    ivec4 sums[3] = {ivec4(o.bias), ivec4(0), ivec4(0)};
    [[unroll]] for (uint j = 0; j < BLOCK_WORDS; j++)
        [[unroll]] for (uint r = 0; r < 4; r++)
            [[unroll]] for (uint d = 0; d < 3; d++) {
                sums[d][r] += dot_bytes(low_nibbles(words[j][r]), o.digits[d][0][j]);
                sums[d][r] += dot_bytes(high_nibbles(words[j][r]), o.digits[d][1][j]);
            }
    return o.scale * vec4(sums[0] + (sums[1] << 8) + (sums[2] << 16));
}

#else

// Integers become floats slowly, but f16s quickly. So two weights at a time are laid into the fractions of a pair of
// f16s whose last bit counts 1, or 1/16 for the high nibbles. That adds 1024, or 64, which the bias takes away again
// with the format's own offset. It costs about seven of a float's 24 bits.
struct Operand {
    vec4 x[8];
    float bias;
};

// Of the ith four activations of a block.
float bias_of(vec4 x, uint i) {
    if (BITS == 16) return 0;
    return (x.x + x.y + x.z + x.w) * (BITS == 8 ? -(1024.0 + 128) : i < 4 ? -(1024.0 + 8) : -(64.0 + 8));
}

float add_pair(float sum, uint halves, vec2 x) {
    vec2 pair = unpackHalf2x16(halves);
    return fma(pair.y, x.y, fma(pair.x, x.x, sum));
}

vec4 dot_block(uvec4 words[BLOCK_WORDS], Operand o) {
    // NVIDIA's three-input logic instruction takes one constant. Another must be in a register, so must seem to vary.
    uint varying_zero = zero * gl_LocalInvocationIndex;
    uint low = (BITS == 8 ? 0x64806480u : 0x64006400u) + varying_zero, high = 0x54005400u + varying_zero;
    vec4 sum = vec4(0);
    [[unroll]] for (uint j = 0; j < BLOCK_WORDS; j++)
        [[unroll]] for (uint r = 0; r < 4; r++) {
            uint word = words[j][r];
#if BITS == 16
            sum[r] = add_pair(sum[r], word, j % 2 == 0 ? o.x[j / 2].xy : o.x[j / 2].zw);
#elif BITS == 8
            sum[r] = add_pair(sum[r], word & 0x00ff00ffu ^ low, o.x[j].xz);
            sum[r] = add_pair(sum[r], word >> 8 & 0x00ff00ffu ^ low, o.x[j].yw);
#else
            sum[r] = add_pair(sum[r], word & 0x000f000fu | low, o.x[j].xz);
            sum[r] = add_pair(sum[r], word & 0x00f000f0u | high, o.x[j + 4].xz);
            sum[r] = add_pair(sum[r], word >> 8 & 0x000f000fu | low, o.x[j].yw);
            sum[r] = add_pair(sum[r], word >> 8 & 0x00f000f0u | high, o.x[j + 4].yw);
#endif
        }
    return sum + o.bias;
}

#endif
