/* An `operation` on rows of `columns` floats: a residual add, an RMS norm and a gated activation, or a softmax of its
   input times `scale`. The case's size is shared among the inputs and the output. `method` says how it is fused. */
#include "workloads/fusion/reference.h"
#include "workloads/pieces/shuffles.h"
#include "workloads/workloads.h"

#define MAX_COLUMNS (1U << 20)
#define MOST_HELD 256  /* floats of a thread in the plain kernel */
#define TOLERANCE 1e-5 /* of the largest results; four of 32768 columns make 6e-5 */

enum { SEPARATE, FUSED, IN_REGISTERS, TUNED };
enum { X, Y, RESIDUAL, GATE };

typedef struct job {
    gml_rows rows;
    bool softmax;
    gml_dispatch_desc dispatch; /* with the tensors, in the order above */
} job;

/* `row_threads` threads to a row, each with `width` floats to a load. */
static void append_rows(gml_case *c, job j, uint32_t workgroup, uint32_t row_threads, uint32_t width) {
    const struct {
        uint32_t rows, columns;
        float scale;
    } push = {j.rows.count, j.rows.columns / width, j.rows.scale};
    j.dispatch.push = (gml_bytes)GML_BYTES(push);
    j.dispatch.groups[0] = gml_ceil_div(j.rows.count, workgroup / row_threads);
    gml_define(c, &j.dispatch, "SOFTMAX", j.softmax);
    gml_define(c, &j.dispatch, "ROW_THREADS", row_threads);
    gml_define_row_reduce(c, &j.dispatch, workgroup);
    gml_dispatch(c, &j.dispatch);
}

static uint32_t separate_passes(bool softmax) { return softmax ? 2 : 3; }

static void append_plain(gml_case *c, job j, uint32_t method) {
    const uint32_t usual = GML_MAX(j.rows.columns / 32, j.rows.columns > 512 ? 256U : 64U);
    const uint32_t workgroup = gml_workgroup_or(c, gml_workgroup_up_to(c->device, GML_MIN(usual, 1024)), 1);
    const uint32_t passes = method == SEPARATE ? separate_passes(j.softmax) : 1;
    if (method == IN_REGISTERS) {
        const uint64_t held = gml_ceil_div(j.rows.columns, workgroup);
        if (held > MOST_HELD)
            gml_skip(c, "a row of %u is past the device's limit of %u threads with %d registers each", j.rows.columns,
                     workgroup, MOST_HELD);
        gml_define(c, &j.dispatch, "HELD", (int64_t)held);
    }
    const gml_slot result = j.dispatch.slots[Y];
    for (uint32_t pass = 0; pass < passes; pass++) {
        j.dispatch.slots[Y] = pass + 1 < passes ? gml_scratch(c, result.bytes) : result;
        gml_define(c, &j.dispatch, "PASS", pass);
        append_rows(c, j, workgroup, workgroup, 1);
        j.dispatch.slots[X] = j.dispatch.slots[Y];
    }
}

/* A row gets the fewest threads that hold it with PER_THREAD floats each. WORKGROUP is the least, for short rows. */
static void append_tuned(gml_case *c, job j, uint64_t bytes) {
    /* The norm loads three tensors, so it has as many loads in flight with fewer columns. */
    const uint32_t usual = j.softmax ? 16 : 8;
    const gml_candidate shape = gml_fit(
        c, &(gml_candidates){
               NULL,
               {"WORKGROUP", "PER_THREAD", "MOST_PER_THREAD"},
               {{{128, usual, 32}}, {{128, usual, 32}, .subgroup_size = 32}, {{128, 8, 8}, .subgroup_size = 16}},
               .bytes = bytes});
    const uint32_t width = j.rows.columns % 4 == 0 ? 4 : 1, vectors = j.rows.columns / width;
    uint32_t row_threads = 1;
    while ((uint64_t)row_threads * shape.values[1] < j.rows.columns &&
           row_threads < gml_workgroup_up_to(c->device, 1024))
        row_threads *= 2;
    const uint64_t needed = gml_ceil_div(vectors, row_threads);
    const uint64_t held = GML_MIN(needed, GML_MAX(shape.values[2] / width, 1));
    gml_define_shape(c, &j.dispatch, &shape);
    gml_define(c, &j.dispatch, "WIDTH", width);
    gml_define(c, &j.dispatch, "HELD", (int64_t)held);
    gml_define(c, &j.dispatch, "HAS_REST", held < needed);
    append_rows(c, j, GML_MAX(shape.values[0], row_threads), row_threads, width);
}

void gml_workload_fusion(gml_case *c) {
    const bool softmax = GML_CHOICE(c, "operation", "norm", "softmax");
    const uint32_t method = GML_CHOICE(c, "method", "separate", "fused", "in_registers", "tuned");
    const uint32_t columns = gml_param_in(c, "columns", 1, MAX_COLUMNS), tensors = softmax ? 2 : 4;
    const gml_rows rows = {
        gml_count(c, 4ULL * tensors * columns),     columns, gml_seed(c, 0), gml_seed(c, 1), gml_seed(c, 2),
        (float)gml_param_or(c, "scale", 8, 1, 1000)};
    const size_t count = (size_t)rows.count * columns;
    const uint64_t bytes = 4ULL * tensors * count;

    job j = {rows, softmax};
    gml_slot *slots = j.dispatch.slots;
    const double largest = softmax ? GML_MIN(1, 2.0 * rows.scale / columns) : 1;
    slots[X] = gml_input(c, gml_random(c, rows.x_seed, count, GML_RANDOM_REALS));
    slots[Y] = gml_resource(c, &(gml_resource_desc){"the result", .tolerance = TOLERANCE * largest,
                                                    .expect = (softmax ? gml_softmax : gml_gated_norm)(c, rows)});
    if (!softmax) {
        slots[RESIDUAL] = gml_input(c, gml_random(c, rows.residual_seed, count, GML_RANDOM_REALS));
        slots[GATE] = gml_input(c, gml_random(c, rows.gate_seed, count + columns, GML_RANDOM_REALS));
    }
    if (method == TUNED)
        append_tuned(c, j, bytes);
    else
        append_plain(c, j, method);
    /* Each intermediate tensor is written and read back. A row that is read again at once comes from a cache. */
    const uint32_t moved = tensors + (method == SEPARATE ? 2 * (separate_passes(softmax) - 1) : 0);
    gml_metric(c, "model_bytes", 4.0 * moved * (double)count);
    gml_work(c, &(gml_work_desc){.bytes = bytes, .items = count});
}
