/* A sparse matrix times a vector. `matrix` is its kind, `mean_row` and `longest_row` give its rows' lengths, and the
   size is about that of its columns and values. `format` says how it is stored and shared out. */
#include "primitives/primitives.h"
#include "workloads/sparse/ell.h"
#include "workloads/sparse/tiles.h"
#include "workloads/workloads.h"

typedef enum format { CSR_BY_THREAD, CSR_BY_SUBGROUP, ELL, SLICED_ELL, BALANCED, TUNED } format;

static uint64_t multiply_csr(gml_case *c, const gml_csr *csr, uint32_t lanes, gml_slot x, gml_slot y) {
    const uint32_t rows = csr->pattern.rows;
    const gml_slot columns = gml_input(c, csr->columns), values = gml_input(c, csr->values);
    const gml_slot starts = gml_input(c, csr->starts);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {x, y, columns, values, starts},
                                         .threads = {(uint64_t)rows * lanes},
                                         .push = GML_BYTES(rows)});
    return columns.bytes + values.bytes + starts.bytes;
}

static uint64_t multiply(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y) {
    switch (
        (format)GML_CHOICE(c, "format", "csr_by_thread", "csr_by_subgroup", "ell", "sliced_ell", "balanced", "tuned")) {
    case CSR_BY_THREAD: return multiply_csr(c, csr, 1, x, y);
    case CSR_BY_SUBGROUP:
        gml_require_whole_subgroups(c, gml_workgroup_or(c, gml_device_default_workgroup(c->device), 1));
        return multiply_csr(c, csr, c->device->subgroup_size, x, y);
    case ELL: return gml_multiply_ell(c, csr, x, y);
    case SLICED_ELL: return gml_multiply_sliced_ell(c, csr, x, y);
    case BALANCED: return gml_multiply_balanced(c, csr, x, y);
    default: return gml_multiply_sparse_tuned(c, csr, x, y);
    }
}

void gml_workload_sparse(gml_case *c) {
    const uint32_t mean_row = gml_param_or(c, "mean_row", 16, 1, 4096);
    const gml_csr csr = gml_csr_of(c, (gml_sparse){gml_seed(c, 0), GML_CHOICE(c, "matrix", GML_SPARSE_KIND_NAMES),
                                                   gml_count(c, 8ULL * mean_row), mean_row,
                                                   gml_param_or(c, "longest_row", 16384, 1, GML_SPARSE_MAX_ROW)});
    const gml_slot x = gml_input(c, csr.x), y = gml_output(c, csr.product);
    const uint64_t stored = multiply(c, &csr, x, y), useful = 8 * csr.entries, vectors = x.bytes + y.bytes;
    gml_metric(c, "useful_bytes", (double)useful);
    gml_metric(c, "stored_bytes", (double)stored);
    gml_metric(c, "stored_per_useful_byte", (double)stored / (double)useful);
    gml_work(c, &(gml_work_desc){.bytes = useful + vectors,
                                 .flops = 2 * csr.entries,
                                 .items = csr.entries,
                                 .working_set_bytes = stored + vectors,
                                 .ceiling = GML_CEILING_READ});
}
