/* Verifies one configuration, and times it just well enough to tell whether it may be a leader. */
#include "run/tuning/tuner.h"

#include <math.h>
#include <stdlib.h>

#define BATCH_NS (0.3 * GML_MS)
#define MOST_BATCHES 3
#define CLEAR_LOSER 1.15 /* times the best so far */

/* Any other device shares its memory and its power with the compilers. */
bool gml_compiles_ahead(const gml_tuner *tuner) { return tuner->runner->conditions.device->type == GML_DISCRETE; }

void gml_compile_ahead(const gml_tuner *tuner, const gml_result *result) {
    gml_context *context = tuner->runner->context;
    if (gml_compiles_ahead(tuner) && result->status == GML_NOT_RUN && gml_runner_can_go_on(tuner->runner))
        gml_ahead_add(&context->ahead, context->kernels, &result->planned.point, result->planned.describe);
}

void gml_admit_configuration(const gml_tuner *tuner, gml_result *result, gml_result *reference) {
    gml_case *c = gml_runner_describe(tuner->runner, result);
    result->reference = c->problem.text[0] ? NULL : reference;
    gml_runner_admit(tuner->runner, result, c);
}

/* A search's first configuration meets the other searches at its point as an untuned case meets its neighbours. */
static void admit_as_founder(const gml_tuner *tuner, const gml_tuned_case *tuned, gml_result *result) {
    const gml_tuning *tuning = tuner->tuning;
    gml_run_experiment founders = {result->experiment,
                                   (gml_result **)gml_allocate(tuning->case_count, sizeof(gml_result *))};
    for (const gml_tuned_case *other = tuning->cases; other < tuning->cases + tuning->case_count; other++)
        if (other->point == tuned->point && other->founder)
            founders.results[founders.count++] = other->founder;
    gml_measure_case(tuner->runner, &founders, result, NULL);
    free((void *)founders.results);
}

static void admit(const gml_tuner *tuner, gml_tuned_case *tuned, gml_result *result) {
    gml_result *founder = tuned->founder;
    gml_error error;
    if (!gml_space_can_judge(tuned->search.desc.view, &result->planned, &error)) {
        gml_runner_refuse(tuner->runner, result, gml_runner_describe(tuner->runner, result), &error);
    } else if (!founder) {
        admit_as_founder(tuner, tuned, result);
    } else {
        gml_admit_configuration(tuner, result, gml_reference_of(tuned));
        result->answer_of = result->verdict.differs ? NULL : founder->answer_of;
    }
}

/* One sample may have been disturbed, so the first run must bear it out. */
static bool is_clear_loser(const gml_held_case *held, double best_ns) {
    return fmin(held->result->time.median, held->bound->first_run_ns) > CLEAR_LOSER * best_ns;
}

/* The runner holds no other case meanwhile, so a lost device is this one's doing. */
void gml_screen(const gml_tuner *tuner, gml_tuned_case *tuned, gml_result *result, double best_ns) {
    gml_runner *runner = tuner->runner;
    if (result->status != GML_NOT_RUN || !gml_runner_recover(tuner->runner))
        return;
    const uint32_t iterations = runner->desc.iterations;
    runner->stopping = (gml_stopping_rule){iterations, iterations ? 1 : MOST_BATCHES, .batch_ns = BATCH_NS};
    result->stage = GML_MAX(result->stage, GML_SCREENED);
    gml_context *context = runner->context;
    gml_kernels_prepare(context->kernels, &result->planned.point, result->planned.describe);
    gml_keep_alive_suspend(context->keep_alive, tuned->founder && runner->is_calibrated);
    runner->verifier.omits_notes = true;
    admit(tuner, tuned, result);
    while (runner->held_count && (iterations || !is_clear_loser(&runner->held[0], best_ns)) &&
           gml_runner_take_round(runner)) {
    }
    gml_runner_release(runner, result);
    runner->verifier.omits_notes = false;
    gml_keep_alive_suspend(context->keep_alive, false);
    result->lost_device = result->status == GML_FAILED && gml_gpu_is_lost(runner->gpu);
    if (!tuned->founder && result->status == GML_OK && result->answer_of)
        tuned->founder = result;
    else
        gml_verdict_forget_answer(&result->verdict);
    gml_runner_trim(runner);
}
