/* Inputs for reduction, scan, histogram and compaction, as pure functions of an index. The CUDA baseline compiles the
   same source. Include random.h first. */
#pragma once

#define GML_DISTRIBUTION_NAMES "uniform", "skewed", "one_value", "sorted"
enum { GML_UNIFORM, GML_SKEWED, GML_ONE_VALUE, GML_SORTED };

typedef struct gml_words {
    uint32_t seed, count, distribution;
} gml_words;

GML_SHARED uint32_t gml_word_at(gml_words words, uint32_t index) {
    uint32_t bits = gml_random_bits(words.seed, index);
    switch (words.distribution) {
    case GML_SKEWED: /* one bit in eight is set, so a third of the bytes are 0 */
        return bits & gml_mix(bits + 1) & gml_mix(bits + 2);
    case GML_ONE_VALUE: return 0x2a2a2a2aU;
    case GML_SORTED: /* as words and as bytes: 256 runs of equal length */
        return index / (words.count / 256 + 1) * 0x01010101U;
    default: return bits;
    }
}
