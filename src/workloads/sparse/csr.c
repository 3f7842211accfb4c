#include "workloads/sparse/csr.h"

uint32_t gml_row_holding(const uint32_t *starts, size_t count, size_t entry) {
    size_t low = 0, high = count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(starts[middle] <= entry ? &low : &high) = middle;
    }
    return (uint32_t)low;
}

static void make_starts(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse m = *(const gml_sparse *)in->args;
    uint32_t *starts = out;
    starts[first] = 0;
    for (uint32_t row = 0; row + 1 < count; row++)
        starts[row + 1] = starts[row] + gml_sparse_length(m, row);
}

static void make_columns(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse m = *(const gml_sparse *)in->args;
    const uint32_t *starts = in->from[0];
    uint32_t row = gml_row_holding(starts, m.rows, first);
    for (uint32_t i = 0, entry = (uint32_t)first; i < count; i++, entry++) {
        row += entry == starts[row + 1];
        ((uint32_t *)out)[i] = gml_sparse_column(m, row, entry - starts[row], starts[row + 1] - starts[row]);
    }
}

static void make_values(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse m = *(const gml_sparse *)in->args;
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = gml_sparse_value(m, (uint32_t)(first + i));
}

static void make_x(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse m = *(const gml_sparse *)in->args;
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] = gml_sparse_x(m, (uint32_t)(first + i));
}

static void make_product(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_sparse m = *(const gml_sparse *)in->args;
    const uint32_t *starts = in->from[0], *columns = in->from[1];
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
        for (uint32_t entry = starts[first + i]; entry < starts[first + i + 1]; entry++)
            sum += gml_sparse_value(m, entry) * gml_sparse_x(m, columns[entry]);
        ((float *)out)[i] = sum;
    }
}

static void count_entries(gml_csr *csr) {
    const gml_sparse m = csr->pattern;
    for (uint32_t top = 0; top < m.rows; top += GML_SLICE_ROWS) {
        uint32_t longest = 0;
        for (uint32_t row = top; row < GML_MIN(top + GML_SLICE_ROWS, m.rows); row++) {
            uint32_t length = gml_sparse_length(m, row);
            csr->entries += length;
            longest = GML_MAX(longest, length);
        }
        csr->sliced_entries += (uint64_t)longest * GML_SLICE_ROWS;
        csr->longest_row = GML_MAX(csr->longest_row, longest);
    }
}

gml_csr gml_csr_of(gml_case *c, gml_sparse pattern) {
    gml_csr csr = {pattern};
    count_entries(&csr);
    const gml_bytes args = GML_BYTES(pattern);
    csr.starts = gml_recipe(c, &(gml_array_desc){pattern.rows + 1, .make = make_starts, .whole = true, .args = args});
    csr.columns =
        gml_recipe(c, &(gml_array_desc){csr.entries, .make = make_columns, .args = args, .from = {csr.starts}});
    csr.values = gml_recipe(c, &(gml_array_desc){csr.entries, GML_F32, .make = make_values, .args = args});
    csr.x = gml_recipe(c, &(gml_array_desc){pattern.rows, GML_F32, .make = make_x, .args = args});
    csr.product = gml_recipe(c, &(gml_array_desc){pattern.rows, GML_F32, .make = make_product, .args = args,
                                                  .from = {csr.starts, csr.columns}});
    return csr;
}
