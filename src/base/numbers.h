#pragma once

#include <stddef.h>
#include <stdint.h>

#define GML_KIB 1024ULL
#define GML_MIB (1024 * GML_KIB)
#define GML_GIB (1024 * GML_MIB)
#define GML_MS 1e6 /* in nanoseconds, the unit of every time */

#define GML_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GML_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GML_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t gml_ceil_div(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

static inline uint64_t gml_round_up(uint64_t value, uint64_t multiple) {
    return gml_ceil_div(value, multiple) * multiple;
}

static inline uint64_t gml_floor_pow2(uint64_t value) {
    while (value & (value - 1))
        value &= value - 1;
    return value;
}

/* Scales a random word into [0, limit), keeping the order of words. */
static inline uint32_t gml_scale_below(uint32_t bits, uint32_t limit) {
    return (uint32_t)((uint64_t)bits * limit >> 32);
}

/* FNV-1a, for cache keys. Start a chain with GML_HASH_START. */
#define GML_HASH_START 0xcbf29ce484222325ULL
static inline uint64_t gml_hash(uint64_t hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3ULL;
    return hash;
}
#define GML_HASH(hash, value) gml_hash(hash, &(value), sizeof(value))

static inline uint32_t gml_count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}
