/* Square sparse matrices, as pure functions of a row and a place in it. No row is empty, and a row's columns rise.
   Entries and the vector are small whole numbers other than 0, so every order of summing is exact and no entry can be
   dropped unseen. The CUDA baseline compiles the same source. Include random.h first. */
#pragma once

#include <math.h>

#define GML_SPARSE_KIND_NAMES "banded", "uniform", "power_law"
enum { GML_BANDED, GML_UNIFORM_COLUMNS, GML_POWER_LAW };

#define GML_SPARSE_MAX_ROW (1U << 20) /* products reach 16, and f32 holds whole numbers up to 2^24 */
#define GML_BAND_PER_ENTRY 8          /* a band is this many times as wide as the mean row is long */

typedef struct gml_sparse {
    uint32_t seed, kind, rows;
    uint32_t mean_row, longest_row; /* the second caps a power law, and so lowers its mean */
} gml_sparse;

/* Within a quarter of the mean; or by a power law, where the share of rows longer than L falls as L^-1.33. */
GML_SHARED uint32_t gml_sparse_length(gml_sparse m, uint32_t row) {
    uint32_t bits = gml_random_bits(m.seed, row), spread = m.mean_row / 4;
    uint32_t length = m.mean_row - spread + (uint32_t)((uint64_t)bits * (2 * spread + 1) >> 32);
    if (m.kind == GML_POWER_LAW) {
        double root = sqrt(4294967296.0 / (bits + 1.0)), tail = 0.25 * m.mean_row * root * sqrt(root);
        length = tail < m.longest_row ? (uint32_t)tail + 1 : m.longest_row;
    }
    return length < m.rows ? length : m.rows;
}

/* How many adjacent columns a row draws from. */
GML_SHARED uint32_t gml_sparse_span(gml_sparse m) {
    uint32_t band = GML_BAND_PER_ENTRY * m.mean_row;
    return m.kind == GML_BANDED && band < m.rows ? band : m.rows;
}

/* The span is cut into as many pieces as the row has entries, and each entry lies anywhere in its piece. */
GML_SHARED uint32_t gml_sparse_column(gml_sparse m, uint32_t row, uint32_t place, uint32_t length) {
    uint32_t span = gml_sparse_span(m), first = row > span / 2 ? row - span / 2 : 0;
    uint32_t from = (uint32_t)((uint64_t)place * span / length), to = (uint32_t)((place + 1ULL) * span / length);
    uint32_t bits = gml_random_bits(gml_random_bits(m.seed + 1, row), place);
    return (first < m.rows - span ? first : m.rows - span) + from + (uint32_t)((uint64_t)bits * (to - from) >> 32);
}

/* From -4 to 4. */
GML_SHARED float gml_sparse_number(uint32_t seed, uint32_t index) {
    int32_t value = (int32_t)(gml_random_bits(seed, index) >> 29) - 4;
    return (float)(value + (value >= 0));
}

GML_SHARED float gml_sparse_value(gml_sparse m, uint32_t entry) {
    return gml_sparse_number(gml_mix(m.seed + 2), entry);
}
GML_SHARED float gml_sparse_x(gml_sparse m, uint32_t column) { return gml_sparse_number(gml_mix(m.seed + 3), column); }
