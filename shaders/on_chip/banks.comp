// Lane l of 32 loads or stores the shared word at row l * row_step and column l * column_step, over and over. Word w
// lives in bank w % 32, and a bank serves one word a cycle, so the time is that of the bank with the most words to
// serve.
//
// The pattern repeats in windows 32 words apart, which have the same banks, so that an access is a single instruction.
// `drift` is 0, but the compiler cannot know that, and must keep every access in the loop.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require
#include "common.glsl"
#include "random.h"
#include "on_chip.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint count, seed, row_step, column_step, pitch, swizzle, drift; };
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };

const uint WORDS = (GML_MAX_PITCH + GML_BANK_WINDOWS) * GML_BANKS;
shared uint tile[WORDS];

void main() {
    uint i = thread_index(), lane = i % GML_BANKS;
    uint row = lane * row_step, at = row * pitch + ((lane * column_step) ^ (row & swizzle));
    uint sum = 0;
#if defined(ACCESS_store)
    // Many threads store each word, all with the same value. Plain stores would still be a data race, which Vulkan
    // leaves undefined; a relaxed atomic store orders nothing, so it can be the same instruction.
    uint values[GML_BANK_WINDOWS];
    [[unroll]] for (uint w = 0; w < GML_BANK_WINDOWS; w++) values[w] = gml_random_bits(seed, at + w * GML_BANKS);
    for (uint trip = 0; trip < GML_BANK_TRIPS; trip++, at += drift)
        [[unroll]] for (uint w = 0; w < GML_BANK_WINDOWS; w++)
            atomicStore(tile[at + w * GML_BANKS], values[w], gl_ScopeWorkgroup, 0, 0);
    barrier();
    [[unroll]] for (uint w = 0; w < GML_BANK_WINDOWS; w++) sum += GML_BANK_TRIPS * tile[at + w * GML_BANKS];
#else
    for (uint w = gl_LocalInvocationIndex; w < WORDS; w += WORKGROUP) tile[w] = gml_random_bits(seed, w);
    barrier();
    for (uint trip = 0; trip < GML_BANK_TRIPS; trip++, at += drift)
        [[unroll]] for (uint w = 0; w < GML_BANK_WINDOWS; w++) sum += tile[at + w * GML_BANKS];
#endif
    if (i < count) outputs[i] = sum;
}
