// Each term of a sum is added by a thread of another workgroup, in whatever order they reach the word. Integer addition
// does not care. Float addition rounds after each term, so the order shows in the last bits.
#version 450
#include "probe.glsl"

void main() {
    uint i = thread_index() % GML_PROBE_RESULTS, k = thread_index() / GML_PROBE_RESULTS;
    if (k >= GML_PROBE_TERMS) return;
#if PROBE_integer_atomic_sum
    atomicAdd(result_words[i], gml_mix(words[i * GML_PROBE_TERMS + k]));
#else
    // Compare-and-swap needs no extension. It fails only when another term has got in, which bounds the tries.
    float term = x[i * GML_PROBE_TERMS + k];
    uint expected = 0;
    for (uint tries = 0; tries < GML_PROBE_TERMS; tries++) {
        uint found = atomicCompSwap(result_words[i], expected, floatBitsToUint(uintBitsToFloat(expected) + term));
        if (found == expected) break;
        expected = found;
    }
#endif
}
