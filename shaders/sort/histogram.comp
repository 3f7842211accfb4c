// Reads the keys once, 16 bytes a thread, and counts the digits of every pass. Shared memory has a row for each digit
// and a column for each bank. A pass owns a few columns, and neighbouring threads take the passes in different
// orders, so no two of 32 threads meet in a bank, whatever the keys are.
//
// On the way it clears the tiles' posts.
#version 450
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
#include "sweep.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, key_bits, digit_bits, missing_bits, post_vectors, first_sweep; };
layout(binding = 0) readonly buffer Vectors { uvec4 vectors[]; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) buffer Table { uint tickets[GML_SORT_TICKET_WORDS], totals[GML_SORT_TOTAL_WORDS]; uvec4 posts[]; };

const uint DIGITS = 1 << DIGIT_BITS, COLUMNS = 32, COPIES = COLUMNS / PASSES, LOADS = 4;

shared uint bins[DIGITS * COLUMNS];

uint column[PASSES], shift[PASSES], mask[PASSES];

void add(uint key) {
    [[unroll]] for (uint p = 0; p < PASSES; p++)
        atomicAdd(bins[((key >> shift[p]) & mask[p]) * COLUMNS + column[p]], 1);
}

void add(uvec4 four) {
    [[unroll]] for (uint i = 0; i < 4; i++) add(four[i]);
}

void main() {
    uint thread = gl_LocalInvocationIndex, threads = group_count() * WORKGROUP;
    [[unroll]] for (uint p = 0; p < PASSES; p++) {
        column[p] = (thread + p * COPIES) % COLUMNS;
        uint digit = column[p] / COPIES, lowest = min(GML_SORT_SHIFT(digit, digit_bits, missing_bits), key_bits);
        shift[p] = lowest % 32;
        mask[p] = (1u << (min(GML_SORT_SHIFT(digit + 1, digit_bits, missing_bits), key_bits) - lowest)) - 1;
    }
    for (uint i = thread; i < DIGITS * COLUMNS; i += WORKGROUP) bins[i] = 0;
    barrier();

    uint at = thread_index();
    for (; at + (LOADS - 1) * threads < count / 4; at += LOADS * threads) {
        uvec4 loaded[LOADS];
        [[unroll]] for (uint i = 0; i < LOADS; i++) loaded[i] = vectors[at + i * threads];
        [[unroll]] for (uint i = 0; i < LOADS; i++) add(loaded[i]);
    }
    for (; at < count / 4; at += threads) add(vectors[at]);
    if (thread_index() < count % 4) add(keys[count - 1 - thread_index()]);
    for (uint i = thread_index(); i < post_vectors; i += threads) posts[i] = uvec4(GML_SORT_NO_POST(first_sweep));
    barrier();

    for (uint i = thread; i < PASSES * DIGITS; i += WORKGROUP) {
        uint sum = 0;
        for (uint copy = 0; copy < COPIES; copy++)
            sum += bins[i % DIGITS * COLUMNS + i / DIGITS * COPIES + (copy + i) % COPIES];
        if (sum != 0) atomicAdd(totals[i], sum);
    }
}
