// How the tuned kernel's threads come by a block's Operand. With TEAMS, eight neighbouring lanes, which have the same
// block, each load and prepare four of its activations and then share them. Otherwise each thread does all of it.
#if TEAMS

uint own_thread() { return gl_SubgroupID * SUBGROUP_SIZE + gl_SubgroupInvocationID; }

#define ACROSS_TEAM(value, combined)                                                                                   \
    [[unroll]] for (uint mask = 1; mask < 8; mask *= 2) value = combined

#if INTEGER_ACTIVATIONS
Operand operand_of(uint block, vec4 own) {
    float peak = largest_of(abs(own));
    ACROSS_TEAM(peak, max(peak, subgroupShuffleXor(peak, mask)));
    uint bytes = quantise_four(own, peak);
    Operand o;
    o.scale = peak * (1.0 / 127);
    o.bias = 0;
    [[unroll]] for (uint i = 0; i < 8; i++) {
        o.bytes[i] = subgroupShuffle(bytes, gl_SubgroupInvocationID & ~7u | i);
        o.bias += bias_of(o.bytes[i]);
    }
    return o;
}
#elif DIGITS
shared uvec4 team_digits[WORKGROUP / 8][3 * 2 + 1]; // padded, so that a subgroup's teams read different banks

Operand operand_of(uint block, vec4 own) {
    const float STEPS = 4100000, OFFSET = 8388608.0 + 0x408080; // each byte of the sum's fraction is a digit, offset
    float peak = largest_of(abs(own));
    ACROSS_TEAM(peak, max(peak, subgroupShuffleXor(peak, mask)));
    uvec4 q = floatBitsToUint(fma(own, vec4(STEPS / peak), vec4(OFFSET)));
    uvec2 low = q.xy & 0xffffu | q.zw << 16, high = q.xy >> 16 & 0xffu | q.zw & 0xff0000u;
    uvec3 digits = {low.x & 0x00ff00ffu | low.y << 8 & 0xff00ff00u, low.x >> 8 & 0x00ff00ffu | low.y & 0xff00ff00u,
                    high.x + (high.y << 8) + 0x40404040u};
    uint team = own_thread() / 8, lane = own_thread() % 8;
    subgroupBarrier();
    [[unroll]] for (uint d = 0; d < 3; d++) team_digits[team][2 * d + lane / 4][lane % 4] = digits[d] ^ 0x80808080u;
    subgroupBarrier();
    Operand o;
    [[unroll]] for (uint i = 0; i < 6; i++) o.digits[i / 2][i % 2] = team_digits[team][i];
    o.scale = peak * (1 / STEPS);
    o.bias = -8 * int(q.x + q.y + q.z + q.w - 4 * floatBitsToUint(OFFSET));
    ACROSS_TEAM(o.bias, o.bias + subgroupShuffleXor(o.bias, mask));
    return o;
}
#else
shared vec4 team_activations[WORKGROUP / 8][8 + 1]; // padded, so that a subgroup's teams read different banks

Operand operand_of(uint block, vec4 own) {
    uint team = own_thread() / 8, lane = own_thread() % 8;
    subgroupBarrier();
    team_activations[team][lane] = own;
    subgroupBarrier();
    Operand o;
    [[unroll]] for (uint i = 0; i < 8; i++) o.x[i] = team_activations[team][i];
    o.bias = bias_of(own, lane);
    if (BITS < 16) ACROSS_TEAM(o.bias, o.bias + subgroupShuffleXor(o.bias, mask));
    return o;
}
#endif

#else

uint own_thread() { return gl_LocalInvocationIndex; }

Operand operand_of(uint block, vec4 unused) {
    vec4 x[8];
    [[unroll]] for (uint i = 0; i < 8; i++) x[i] = activations[8 * block + i];
    Operand o;
#if INTEGER_ACTIVATIONS
    o.scale = quantise(x, o.bytes);
    o.bias = 0;
    [[unroll]] for (uint i = 0; i < 8; i++) o.bias += bias_of(o.bytes[i]);
#else
    o.x = x;
    o.bias = bias_of(x[0] + x[1] + x[2] + x[3], 0) + bias_of(x[4] + x[5] + x[6] + x[7], 4);
#endif
    return o;
}

#endif
