// Threads read a fixed number of cache lines, which lie further apart as the span grows. The caches hold the same
// amount at any span, so what changes is the number of pages to translate. Each load picks the word of a sector that the
// one before it named, so a thread has one load in flight: alone, it measures latency.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if HAS_BUFFER_ADDRESS
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#endif
#include "common.glsl"
#include "random.h"
#include "shuffle.h"
#include "lines.h"

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint threads, steps, bits, cell_lines, buffer_bits, seed; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

#if HAS_BUFFER_ADDRESS // the span may be many buffers
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint words[]; };
layout(binding = 0) readonly buffer Buffers { uvec2 addresses[]; }; // as Words, glslang 12 would ask for descriptor indexing
#define WORDS_OF(line) Words(addresses[line >> buffer_bits]).words
#else
layout(binding = 0) readonly buffer Words { uint words[]; };
#define WORDS_OF(line) words
#endif

void main() {
    uint thread = thread_index(), word = 0, sum = 0;
    if (thread >= threads) return;
    for (uint done = 0; done < steps; done += UNROLLED)
        [[unroll]] for (uint k = 0; k < UNROLLED; k++) {
            uint line = gml_tlb_line((done + k) * threads + thread, bits, TOGETHER_BITS, cell_lines, seed);
            uint first = (line & ((1u << buffer_bits) - 1)) * GML_TLB_LINE_WORDS;
            word = WORDS_OF(line)[first + word % GML_TLB_SECTOR_WORDS];
            sum += word;
        }
    sums[thread] = sum;
}
