/* Threads that take one of two paths, in a FORM that diverges or one that does not. */
#include "workloads/on_chip/kernels.h"

#include <math.h>

/* A thread takes path B in every other run of `run_length` threads, and if its first word is under `threshold`. */
typedef struct branching {
    uint32_t count, seed, run_length, threshold, steps;
} branching;

static bool takes_b(const branching *b, uint32_t thread) {
    return (thread & b->run_length) || gml_first_word(b->seed, thread) < b->threshold;
}

static void follow_paths(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const branching *b = in->args;
    for (uint32_t i = (uint32_t)first; i < first + count; i++)
        ((uint32_t *)out)[i - first] =
            gml_churn_steps(gml_first_word(b->seed, i), b->steps, takes_b(b, i) ? GML_FACTOR_B : GML_FACTOR_A);
}

void gml_describe_branches(gml_case *c) {
    uint32_t lanes = c->device->subgroup_size;
    const uint32_t run_lengths[] = {0, lanes, 1};
    double odds = gml_param_or(c, "odds_percent", 0, 0, 99) / 100.0;
    const branching b = {gml_count(c, 4), gml_seed(c, 0),
                         run_lengths[GML_CHOICE(c, "alternate", "never", "subgroups", "lanes")],
                         (uint32_t)(odds * UINT32_MAX), GML_PATH_STEPS};
    gml_slot out = gml_periodic_output(c, b.count, follow_paths, (gml_bytes)GML_BYTES(b));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out}, .threads = {b.count}, .push = GML_BYTES(b)});
    gml_work(c, &(gml_work_desc){.items = b.count, .ceiling = GML_CEILING_NONE});
    const double paths[] = {b.run_length == 1 ? 2 : 2 - pow(odds, lanes) - pow(1 - odds, lanes), 2, 1};
    gml_metric(c, "paths_run", paths[GML_CHOICE(c, "FORM", "branch", "select_result", "select_operand")]);
}
