// Each load's address is the word that the load before it returned, so a step takes one whole trip to wherever the word
// is. The words lie one to a cache line, on cycles in random order. One workgroup runs, and one lane in each of a few
// subgroups follows a cycle of its own: enough to keep a large working set in use, too few to make a load queue.
#version 450
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = WORKGROUP) in;
layout(push_constant) uniform Push { uint steps, cycle_words, spacing; };
layout(binding = 0) readonly buffer Links { uint links[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

#if SHARED_WORDS
shared uint staged[SHARED_WORDS];
#define NEXT staged
#else
#define NEXT links
#endif

void main() {
#if SHARED_WORDS
    for (uint i = gl_LocalInvocationIndex * LINE_WORDS; i < SHARED_WORDS; i += WORKGROUP * LINE_WORDS)
        staged[i] = links[i];
    barrier();
#endif
    if (gl_LocalInvocationIndex % spacing != 0) return;
    uint cycle = gl_LocalInvocationIndex / spacing, at = cycle * cycle_words, sum = 0;
    for (uint done = 0; done < steps; done += UNROLLED)
        [[unroll]] for (uint k = 0; k < UNROLLED; k++) {
            at = NEXT[at];
            sum += at;
        }
    sums[cycle] = sum;
}
