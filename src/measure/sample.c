/* Decides how many samples to take, and in which batches. */
#include "measure/trial.h"

#include <math.h>
#include <string.h>

#define BUDGET_NS (50 * GML_MS)
#define SLOW_SAMPLE_NS (20 * GML_MS)
/* Two runs should agree within 1%, of which one step of a GPU's clock can take three quarters. */
#define WANTED_HALF_WIDTH 0.0035
enum { FEWEST_SLOW = 3, FEWEST = 11, MOST = 101, STAGE_RUNS = 3 };

static size_t batch_length(size_t wanted, double run_ns) {
    size_t fitting = (size_t)fmax(1, fmin(GML_SUBMISSION_NS / run_ns, GML_MAX_STAMPS));
    return GML_MIN(wanted, GML_MIN(fitting, GML_MAX_BATCH));
}

static size_t samples_still_wanted(const gml_trial *trial, double run_ns, double spent_ns) {
    const gml_result *result = trial->result;
    size_t have = result->sample_count;
    if (trial->sampling.iterations)
        return trial->sampling.iterations - have;
    size_t fewest = (have ? result->time.median : run_ns) > SLOW_SAMPLE_NS ? FEWEST_SLOW : FEWEST;
    if (have < fewest)
        return fewest - have;
    bool precise = result->time.ci95.known && gml_relative_half_width(result->time) <= WANTED_HALF_WIDTH;
    if (precise || spent_ns >= BUDGET_NS)
        return 0;
    size_t affordable = (size_t)ceil((BUDGET_NS - spent_ns) / run_ns);
    return GML_MIN(GML_MIN(3 * have, affordable), MOST - have);
}

static bool warm_up(gml_trial *trial, double *run_ns) {
    double discarded[GML_MAX_BATCH];
    for (size_t left = trial->sampling.warmup; left;) {
        gml_batch batch = {trial, batch_length(left, *run_ns), .samples_ns = discarded};
        if (!gml_trial_carries_on(trial) || !gml_batch_take(&batch))
            return false;
        *run_ns = batch.wall_ns / (double)batch.count;
        left -= batch.count;
    }
    return true;
}

bool gml_trial_sample(gml_trial *trial, double run_ns) {
    gml_result *result = trial->result;
    result->samples_ns = gml_arena_allocate(&result->arena, GML_MAX(trial->sampling.iterations, MOST), sizeof(double));
    if (!warm_up(trial, &run_ns))
        return false;
    double spent_ns = 0;
    for (size_t wanted = 0; (wanted = samples_still_wanted(trial, run_ns, spent_ns)) > 0;) {
        gml_batch batch = {trial, batch_length(wanted, run_ns),
                           .samples_ns = result->samples_ns + result->sample_count};
        if (!gml_trial_carries_on(trial) || !gml_batch_take_guarded(&batch))
            return false;
        result->sample_count += batch.count;
        result->timer_step_ns = gml_trial_timer_step(trial);
        if (!trial->sampling.iterations || batch.count == wanted)
            result->time = gml_summarise(result->samples_ns, result->sample_count, result->timer_step_ns);
        spent_ns += batch.wall_ns;
        run_ns = batch.wall_ns / (double)batch.count;
    }
    return true;
}

bool gml_trial_time_stages(gml_trial *trial) {
    gml_case *c = trial->c;
    gml_result *result = trial->result;
    gml_step_range *ranges = gml_arena_allocate(&c->arena, c->step_count, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < c->step_count; i++) {
        if (i == 0 || strcmp(c->steps[i].order.stage, c->steps[i - 1].order.stage) != 0)
            ranges[count++].first = i;
        ranges[count - 1].end = i + 1;
    }
    if (count == 1)
        return true;
    size_t runs = trial->sampling.iterations == 1 || result->time.median > SLOW_SAMPLE_NS ? 1 : STAGE_RUNS;
    double *ns = gml_arena_allocate(&c->arena, runs * count, sizeof *ns);
    for (size_t run = 0; run < runs; run++)
        if (!gml_trial_time_ranges(trial, ranges, count, ns + run * count))
            return false;
    for (size_t i = 0; i < count; i++) {
        const char *stage = c->steps[ranges[i].first].order.stage;
        if (gml_params_find(result->stages_ns, stage))
            continue;
        double totals[STAGE_RUNS] = {0};
        for (size_t j = 0; j < runs * count; j++)
            if (strcmp(c->steps[ranges[j % count].first].order.stage, stage) == 0)
                totals[j / count] += ns[j];
        *GML_APPEND(&result->arena, result->stages_ns.items, result->stages_ns.count) = (gml_param){
            gml_arena_format(&result->arena, "%s", stage), {.number = gml_summarise(totals, runs, 0).median}};
    }
    return true;
}
