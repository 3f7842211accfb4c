/* Keys to sort, as pure functions of an index. The CUDA baseline compiles the same source. Include random.h first. */
#pragma once

#include <string.h>

#define GML_SORT_KEY_NAMES                                                                                             \
    "random", "sorted", "few_values", "independent", "normal_floats", "morton_clusters", "zipf", "small",              \
        "one_bucket", "one_bin"
enum {
    GML_KEYS_RANDOM, /* uniform, and all different */
    GML_KEYS_SORTED,
    GML_KEYS_FEW_VALUES,
    GML_KEYS_INDEPENDENT, /* uniform, with the repeats that chance brings */
    GML_KEYS_NORMAL_FLOATS,
    GML_KEYS_MORTON_CLUSTERS,
    GML_KEYS_ZIPF,
    GML_KEYS_SMALL,      /* uniform below 2^24 */
    GML_KEYS_ONE_BUCKET, /* uniform, but for one in 64, which share their top 16 bits */
    GML_KEYS_ONE_BIN     /* uniform in their top 16 bits, and under 16 in the rest */
};

typedef struct gml_sort_keys {
    uint32_t seed, count, kind;
} gml_sort_keys;

/* The sum of four uniform numbers is near enough to a normal one. It lies within 2^31 of 0, and deviates by 2^29.2. */
GML_SHARED int32_t gml_bell(uint32_t bits) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 4; i++)
        sum += gml_mix(bits + i * 0x9e3779b9U) >> 2;
    return (int32_t)((int64_t)sum - 0x80000000LL);
}

/* Flipped as a radix sort needs it, so that the words are in the floats' order. */
GML_SHARED uint32_t gml_normal_float_key(uint32_t bits) {
    const float value = (float)gml_bell(bits) * 1.6131e-9F;
    uint32_t word = 0;
    memcpy(&word, &value, sizeof word);
    return word >> 31 ? ~word : word | 1U << 31;
}

/* 10 bits an axis, of a point in one of 64 normal clusters, whose deviations are from 0.5% to 3.6% of the side. */
GML_SHARED uint32_t gml_clustered_morton_key(uint32_t bits) {
    const uint32_t cluster = bits >> 26;
    uint32_t code = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const int32_t centre = 128 + (int32_t)(gml_random_bits(axis << 8, cluster) % 768);
        uint32_t x = (uint32_t)(centre + gml_bell(gml_random_bits(bits, axis)) / (1 << (24 + cluster % 4)));
        x = (x | x << 16) & 0x030000ffU;
        x = (x | x << 8) & 0x0300f00fU;
        x = (x | x << 4) & 0x030c30c3U;
        code |= ((x | x << 2) & 0x09249249U) << axis;
    }
    return code;
}

/* The rank of a word in a text, from 1 to 2^28: each octave is equally likely, so rank k has odds of about 1 / k. */
GML_SHARED uint32_t gml_zipf_key(uint32_t bits) { return (gml_mix(bits) | 1U << 31) >> (4 + bits % 28); }

GML_SHARED uint32_t gml_sort_key_at(gml_sort_keys keys, uint32_t index) {
    const uint32_t bits = gml_random_bits(keys.seed, index);
    switch (keys.kind) {
    case GML_KEYS_SORTED: {
        const uint32_t spacing = UINT32_MAX / keys.count;
        return index * spacing + (uint32_t)((uint64_t)bits * spacing >> 32);
    }
    case GML_KEYS_FEW_VALUES: return gml_random_bits(keys.seed, bits >> 28);
    case GML_KEYS_INDEPENDENT: return bits + gml_random_bits(~keys.seed, index);
    case GML_KEYS_NORMAL_FLOATS: return gml_normal_float_key(bits);
    case GML_KEYS_MORTON_CLUSTERS: return gml_clustered_morton_key(bits);
    case GML_KEYS_ZIPF: return gml_zipf_key(bits);
    case GML_KEYS_SMALL: return bits >> 8;
    case GML_KEYS_ONE_BUCKET: return gml_mix(bits) % 64 ? bits : 0x2a2a0000U | bits >> 16;
    case GML_KEYS_ONE_BIN: return bits & 0xffff000fU;
    default: return bits;
    }
}
