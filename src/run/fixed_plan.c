/* The policy that measures every case of a plan, an experiment at a time. */
#include "run/fitting.h"
#include "run/run.h"

/* Gives whether any case is left, since it needs a queue that is closed. */
static bool measure_experiment(gml_runner *runner, gml_run *run, gml_run_experiment *experiment) {
    bool any_left = false;
    if (experiment->tuning) {
        gml_tune(runner, run, experiment);
        return false;
    }
    runner->stopping = gml_usual_stopping(runner->desc.iterations);
    if (experiment->experiment->is_custom &&
        experiment->count > 1) /* a winner is decided by the rounds that two cases share */
        runner->stopping.wanted_half_width = 0;
    gml_runner_compile(runner, experiment->results, experiment->count);
    gml_fit_kernels(runner, experiment->results, experiment->count);
    for (size_t i = 0; i < experiment->count; i++) {
        any_left |= experiment->results[i]->needs_closed_queue;
        gml_measure_case(runner, experiment, experiment->results[i], NULL);
    }
    gml_runner_finish(runner);
    experiment->finished = !any_left && gml_runner_can_go_on(runner);
    gml_conclude(runner, run, experiment);
    return any_left;
}

static bool was_outrun(const gml_runner *runner, const gml_run_experiment *experiment) {
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_samples *samples = &experiment->results[i]->samples;
        if (!samples->clock_unsteady && gml_runner_has_outrun(runner, samples->fastest_clocks_then))
            return true;
    }
    return false;
}

/* What was measured while the clock still climbed is measured again, or else flagged. Gives whether there was any. */
static bool revisit_outrun(gml_runner *runner, gml_run *run, size_t experiments, bool may_retake) {
    gml_ceilings *ceilings = &runner->conditions.ceilings;
    bool any = !ceilings->clock_unsteady && gml_runner_has_outrun(runner, ceilings->fastest_clocks_then);
    if (any && !(may_retake && gml_runner_can_go_on(runner) && gml_runner_calibrate(runner)))
        ceilings->clock_unsteady = true;
    for (size_t e = 0; e < experiments; e++) {
        gml_run_experiment *experiment = run->experiments[e];
        if (!was_outrun(runner, experiment))
            continue;
        any = true;
        /* A search has allowed for the clock in choosing its finalists, and measures them last. */
        bool retakes = may_retake && !experiment->tuning && gml_runner_can_go_on(runner);
        for (size_t i = 0; i < experiment->count; i++) {
            gml_result *result = experiment->results[i];
            result->samples.clock_unsteady |= gml_runner_has_outrun(runner, result->samples.fastest_clocks_then);
            if (retakes && result->status != GML_FAILED) /* a case that was wrong once stays so */
                gml_result_clear(result);
        }
        if (retakes)
            measure_experiment(runner, run, experiment);
        else
            gml_conclude(runner, run, experiment);
    }
    return any;
}

void gml_measure_plan(gml_runner *runner, gml_run *run) {
    bool any_left = false;
    if (!runner->desc.verify_only)
        gml_prepare_searches(runner, run);
    for (size_t e = 0; e < run->experiment_count && gml_runner_can_go_on(runner); e++) {
        any_left |= measure_experiment(runner, run, run->experiments[e]);
        for (int retakes = 0; revisit_outrun(runner, run, e + 1, retakes < GML_GUARD_RETAKES); retakes++) {
        }
    }
    /* They come last, on a device of their own, since the queue that they need would slow the others. */
    if (any_left && gml_runner_can_go_on(runner) && gml_runner_reopen(runner, true))
        for (size_t e = 0; e < run->experiment_count && gml_runner_can_go_on(runner); e++)
            if (!run->experiments[e]->finished)
                measure_experiment(runner, run, run->experiments[e]);
    run->conditions = runner->conditions;
}
