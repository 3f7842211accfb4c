// Keeps one unit of the GPU busy, so that its rate can be measured. Each thread makes STEPS accesses at random places
// of a window, whose size decides which level serves them: see src/explain/rates.c.
#version 450
#include "common.glsl"
#include "random.h"
#include "rates.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint threads, window_mask, seed, drift, run_shift; };
layout(binding = 0) buffer Window { uint window[]; };
#if KIND <= GML_RATE_BANKS
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
#endif

shared uint tile[GML_RATE_STEPS * GML_RATE_STEPS];

void main() {
    uint thread = thread_index(), sum = 0;
#if KIND == GML_RATE_BANKS
    // All lanes meet in one bank of a GPU that has 32. `drift` is 0, but the compiler cannot know that.
    for (uint i = gl_LocalInvocationIndex; i < tile.length(); i += WORKGROUP) tile[i] = window[i];
    barrier();
    for (uint trip = 0, at = thread % GML_RATE_STEPS * GML_RATE_STEPS; trip < GML_RATE_STEPS; trip++, at += drift)
        sum += tile[at + trip];
#elif KIND == GML_RATE_EXCHANGES
    // After an even number of exchanges, each thread has its own sum back.
    sum = window[0] + thread;
    for (uint trip = 0; trip < GML_RATE_STEPS; trip++) {
        tile[gl_LocalInvocationIndex] = sum + 1;
        barrier();
        sum = tile[WORKGROUP - 1 - gl_LocalInvocationIndex];
        barrier();
    }
#endif
    if (thread >= threads) return;
    for (uint step = 0; step < GML_RATE_STEPS; step++) {
        uint at = gml_rate_place(step * threads + thread, window_mask, run_shift);
#if KIND == GML_RATE_LOADS
        sum += window[at];
#elif KIND == GML_RATE_CHAIN
        sum += window[at + (sum & drift)];
#elif KIND == GML_RATE_STORES
        window[at] = gml_random_bits(seed, at);
#elif KIND == GML_RATE_ADDITIONS
        atomicAdd(window[at], 1);
#endif
    }
#if KIND <= GML_RATE_BANKS
    sums[thread] = sum;
#elif KIND == GML_RATE_NOTHING
    if (thread == threads - 1) window[0] = gml_random_bits(seed, 0);
#endif
}
