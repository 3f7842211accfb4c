/* Takes the samples in batches, and times the stages. */
#include "measure/stopping.h"
#include "measure/trial.h"

#include <math.h>
#include <string.h>

enum { STAGE_RUNS = 3 };

static size_t batch_length(size_t wanted, double run_ns) {
    size_t fitting = (size_t)fmax(1, fmin(GML_SUBMISSION_NS / run_ns, GML_MAX_STAMPS));
    return GML_MIN(wanted, GML_MIN(fitting, GML_MAX_BATCH));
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
    result->samples_ns =
        gml_arena_allocate(&result->arena, GML_MAX(trial->sampling.iterations, GML_MOST_SAMPLES), sizeof(double));
    if (!warm_up(trial, &run_ns))
        return false;
    double spent_ns = 0;
    for (size_t wanted = 0; (wanted = gml_samples_still_wanted(trial->sampling, result, run_ns, spent_ns)) > 0;) {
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
    if (count == 1 || gml_take_is_beaten(trial->sampling, result))
        return true;
    size_t runs = trial->sampling.iterations == 1 || result->time.median > GML_SLOW_SAMPLE_NS ? 1 : STAGE_RUNS;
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
