// One thread computes each result from its own operands, so scheduling has no say. What can still differ between
// devices is what Vulkan leaves open: whether a product is rounded before it is added, and how functions are approximated.
#version 450
#include "probe.glsl"

void main() {
    uint i = thread_index();
    if (i >= GML_PROBE_RESULTS) return;
#if PROBE_integer_hash
    result_words[i] = gml_mix(words[i]);
#elif PROBE_ordered_sum
    precise float sum = 0; // may not be reordered
    for (uint k = 0; k < GML_PROBE_TERMS; k++) sum += x[i * GML_PROBE_TERMS + k];
    results[i] = sum;
#elif PROBE_precise_multiply_add
    precise float rounded_twice = x[3 * i] * x[3 * i + 1] + x[3 * i + 2]; // may not be fused
    results[i] = rounded_twice;
#elif PROBE_multiply_add
    results[i] = x[3 * i] * x[3 * i + 1] + x[3 * i + 2];
#elif PROBE_fma
    results[i] = fma(x[3 * i], x[3 * i + 1], x[3 * i + 2]);
#elif PROBE_divide
    results[i] = x[2 * i] / x[2 * i + 1];
#else
    results[i] = PROBE(x[i]); // the probe is named after its function
#endif
}
