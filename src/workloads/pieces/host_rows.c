#include "workloads/pieces/host_rows.h"

#include "base/parallel.h"

#define LEAST_BAND_COST 65536

typedef struct banding {
    const gml_host_rows_desc *desc;
    void *const *slots;
    size_t band_rows;
} banding;

static void make_bands(void *context, size_t first, size_t count) {
    const banding *job = context;
    const gml_host_rows_desc *desc = job->desc;
    desc->make(&(gml_band){job->slots, desc->rows, desc->columns, first * job->band_rows,
                           GML_MIN(desc->rows, (first + count) * job->band_rows)});
}

static void make_all_rows(const gml_host_call *call) {
    const gml_host_rows_desc *desc = call->args;
    banding job = {desc, call->slots, gml_round_up(gml_ceil_div(LEAST_BAND_COST, desc->row_cost), desc->band_rows)};
    size_t bands = gml_ceil_div(desc->rows, job.band_rows);
    if (desc->all_threads && bands > 1)
        gml_parallel_for(bands, bands, make_bands, &job);
    else
        make_bands(&job, 0, bands);
}

void gml_host_rows(gml_case *c, const gml_host_rows_desc *desc) {
    gml_host(c, &(gml_host_desc){make_all_rows, {desc->slots[0], desc->slots[1], desc->slots[2]}, GML_BYTES(*desc)});
}
