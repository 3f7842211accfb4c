#include "workloads/sparse/ell.h"

enum { FROM_WORDS, FROM_STARTS, FROM_SLICES };

static void make_slice_starts(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t height = *(const uint32_t *)in->args, *starts = in->from[0];
    const size_t rows = in->from_count[0] - 1;
    uint32_t *slices = out;
    slices[first] = 0;
    for (size_t slice = 0; slice + 1 < count; slice++) {
        uint32_t longest = 0;
        for (size_t row = slice * height; row < GML_MIN((slice + 1) * height, rows); row++)
            longest = GML_MAX(longest, starts[row + 1] - starts[row]);
        slices[slice + 1] = slices[slice] + longest * height;
    }
}

/* Of columns or of values, since 0 has the same bits in both. */
static void make_padded(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t height = *(const uint32_t *)in->args;
    const uint32_t *words = in->from[FROM_WORDS], *starts = in->from[FROM_STARTS], *slices = in->from[FROM_SLICES];
    const size_t rows = in->from_count[FROM_STARTS] - 1;
    uint32_t slice = gml_row_holding(slices, in->from_count[FROM_SLICES] - 1, first);
    for (uint32_t i = 0, at = (uint32_t)first; i < count; i++, at++) {
        slice += at == slices[slice + 1];
        uint32_t row = slice * height + (at - slices[slice]) % height, place = (at - slices[slice]) / height;
        ((uint32_t *)out)[i] = row < rows && place < starts[row + 1] - starts[row] ? words[starts[row] + place] : 0;
    }
}

static const gml_array *slice_starts(gml_case *c, const gml_csr *csr, uint32_t height) {
    return gml_recipe(c, &(gml_array_desc){gml_ceil_div(csr->pattern.rows, height) + 1, .make = make_slice_starts,
                                           .whole = true, .args = GML_BYTES(height), .from = {csr->starts}});
}

static gml_dispatch_desc padded_dispatch(gml_case *c, const gml_csr *csr, uint32_t height, uint64_t entries) {
    if (entries > UINT32_MAX)
        gml_skip(c, "with its padding the matrix has %llu entries, past a 32-bit index", (unsigned long long)entries);
    gml_dispatch_desc dispatch = {.threads = {csr->pattern.rows}};
    const gml_array *const sources[] = {csr->columns, csr->values};
    for (size_t i = 0; i < GML_COUNT(sources); i++) {
        const gml_array_desc padded = {entries, sources[i]->desc.type, .make = make_padded, .args = GML_BYTES(height),
                                       .from = {sources[i], csr->starts, slice_starts(c, csr, height)}};
        dispatch.slots[2 + i] = gml_input(c, gml_recipe(c, &padded));
    }
    return dispatch;
}

uint64_t gml_multiply_ell(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y) {
    const uint32_t height = (uint32_t)gml_round_up(csr->pattern.rows, GML_SLICE_ROWS); /* for aligned loads */
    const uint32_t push[] = {csr->pattern.rows, height, csr->longest_row};
    const uint64_t entries = (uint64_t)height * csr->longest_row;
    gml_dispatch_desc dispatch = padded_dispatch(c, csr, height, entries);
    dispatch.slots[0] = x;
    dispatch.slots[1] = y;
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_dispatch(c, &dispatch);
    return 8 * entries;
}

uint64_t gml_multiply_sliced_ell(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y) {
    const uint32_t push[] = {csr->pattern.rows, GML_SLICE_ROWS};
    gml_dispatch_desc dispatch = padded_dispatch(c, csr, GML_SLICE_ROWS, csr->sliced_entries);
    dispatch.slots[0] = x;
    dispatch.slots[1] = y;
    dispatch.slots[4] = gml_input(c, slice_starts(c, csr, GML_SLICE_ROWS));
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_dispatch(c, &dispatch);
    return 8 * csr->sliced_entries + dispatch.slots[4].bytes;
}
