#include "workloads/sparse/tile_arrays.h"

enum { FROM_STARTS, FROM_WORDS, FROM_TILES };

static void make_tiles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse_tiling t = *(const gml_sparse_tiling *)in->args;
    const uint32_t *starts = in->from[FROM_STARTS], *columns = in->from[FROM_WORDS];
    for (size_t i = 0; i < count; i++) {
        size_t start = (first + i) * gml_sparse_tile_entries(t),
               end = GML_MIN(start + gml_sparse_tile_entries(t), in->from_count[FROM_WORDS]);
        uint32_t lowest = t.short_columns ? UINT32_MAX : 0;
        for (size_t entry = start; t.short_columns && entry < end; entry++)
            lowest = GML_MIN(lowest, columns[entry]);
        ((uint32_t *)out)[2 * i] = gml_row_holding(starts, in->from_count[FROM_STARTS], start);
        ((uint32_t *)out)[2 * i + 1] = lowest;
    }
}

static void make_row_ends(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse_tiling t = *(const gml_sparse_tiling *)in->args;
    const uint32_t *starts = in->from[FROM_STARTS], *tiles = in->from[FROM_TILES];
    const size_t rows = in->from_count[FROM_STARTS] - 1;
    uint32_t row = gml_row_holding(starts, rows + 1, first * t.per_thread);
    for (size_t thread = first; thread < first + count; thread++) {
        uint32_t word = (row - tiles[thread / t.threads * 2]) << 16;
        for (; row < rows && starts[row + 1] <= (thread + 1) * t.per_thread; row++)
            word |= 1U << (starts[row + 1] - 1) % t.per_thread;
        ((uint32_t *)out)[thread - first] = word;
    }
}

static size_t first_entry_of(gml_sparse_tiling t, size_t vector, uint32_t per_vector) {
    size_t vectors = gml_sparse_tile_entries(t) / per_vector, in_tile = vector % vectors;
    return vector / vectors * gml_sparse_tile_entries(t) + in_tile % t.threads * t.per_thread +
           in_tile / t.threads * per_vector;
}

static void make_interleaved(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse_tiling t = *(const gml_sparse_tiling *)in->args;
    const uint32_t *words = in->from[FROM_WORDS];
    for (size_t i = 0; i < count; i++)
        for (size_t word = 0, entry = first_entry_of(t, first + i, 4); word < 4; word++, entry++)
            ((uint32_t *)out)[4 * i + word] = entry < in->from_count[FROM_WORDS] ? words[entry] : 0;
}

static void make_short_columns(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse_tiling t = *(const gml_sparse_tiling *)in->args;
    const uint32_t *columns = in->from[FROM_WORDS], *tiles = in->from[FROM_TILES];
    for (size_t i = 0; i < count; i++) {
        size_t entry = first_entry_of(t, first + i, 8);
        const uint32_t lowest = tiles[entry / gml_sparse_tile_entries(t) * 2 + 1];
        for (size_t half = 0; half < 8; half++, entry++)
            ((uint16_t *)out)[8 * i + half] =
                entry < in->from_count[FROM_WORDS] ? (uint16_t)(columns[entry] - lowest) : 0;
    }
}

const gml_array *gml_sparse_tiles(gml_case *c, const gml_csr *csr, gml_sparse_tiling t) {
    return gml_recipe(c, &(gml_array_desc){gml_sparse_tile_count(csr, t) + 1, .width = 2, .make = make_tiles,
                                           .args = GML_BYTES(t), .from = {csr->starts, csr->columns}});
}

/* The descriptor's count is that of one thread. */
static const gml_array *by_thread(gml_case *c, const gml_csr *csr, gml_sparse_tiling t, gml_array_desc desc,
                                  const gml_array *words) {
    desc.count *= (size_t)gml_sparse_tile_count(csr, t) * t.threads;
    desc.args = (gml_bytes)GML_BYTES(t);
    desc.from[FROM_STARTS] = csr->starts;
    desc.from[FROM_WORDS] = words;
    desc.from[FROM_TILES] = gml_sparse_tiles(c, csr, t);
    return gml_recipe(c, &desc);
}

const gml_array *gml_row_ends(gml_case *c, const gml_csr *csr, gml_sparse_tiling t) {
    return by_thread(c, csr, t, (gml_array_desc){1, .make = make_row_ends}, csr->columns);
}

const gml_array *gml_interleaved_columns(gml_case *c, const gml_csr *csr, gml_sparse_tiling t) {
    const gml_array_desc halves = {t.per_thread / 8, GML_U16, 8, make_short_columns};
    const gml_array_desc words = {t.per_thread / 4, GML_U32, 4, make_interleaved};
    return by_thread(c, csr, t, t.short_columns ? halves : words, csr->columns);
}

const gml_array *gml_interleaved_values(gml_case *c, const gml_csr *csr, gml_sparse_tiling t) {
    return by_thread(c, csr, t, (gml_array_desc){t.per_thread / 4, GML_F32, 4, make_interleaved}, csr->values);
}
