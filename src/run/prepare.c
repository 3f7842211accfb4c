/* What the runner does before it admits cases: it opens the device as they need it, and compiles their kernels. */
#include "run/runner.h"

#include "base/parallel.h"

void gml_runner_suit(gml_runner *runner, const gml_experiment *experiment) {
    const bool robust = runner->wants_robust || gml_runner_allows_stray_reads(runner, experiment);
    if (robust == runner->is_robust || !gml_runner_can_go_on(runner))
        return;
    gml_runner_finish(runner);
    /* The ceilings are the device's without it. */
    if (!runner->is_calibrated && !runner->desc.verify_only && gml_runner_can_go_on(runner))
        gml_runner_calibrate(runner);
    if (!gml_runner_can_go_on(runner))
        return;
    runner->is_robust = robust;
    gml_runner_reopen(runner, runner->has_every_queue);
}

typedef struct compilation {
    gml_runner *runner;
    gml_result *const *results;
} compilation;

static void prepare_kernels(void *context, size_t first, size_t count) {
    const compilation *job = context;
    for (gml_result *const *each = job->results + first; each < job->results + first + count; each++)
        if ((*each)->status == GML_NOT_RUN && (*each)->planned.point.custom && gml_runner_can_go_on(job->runner))
            gml_kernels_prepare(job->runner->context->kernels, &(*each)->planned.point, (*each)->planned.describe);
}

void gml_runner_compile(gml_runner *runner, gml_result *const *results, size_t count) {
    if (count)
        gml_runner_suit(runner, results[0]->experiment);
    if (gml_runner_can_go_on(runner))
        gml_runner_trim(runner);
    /* Describing a user's case needs its shaders, so that is done in parallel too. */
    gml_parallel_for(count, 1, prepare_kernels, &(compilation){runner, results});
    for (size_t i = 0; i < count && gml_runner_can_go_on(runner); i++) {
        if (results[i]->status != GML_NOT_RUN || results[i]->planned.point.custom)
            continue;
        gml_case *c = gml_runner_describe(runner, results[i]);
        results[i]->needs_closed_queue = false;
        for (size_t step = 0; step < c->step_count; step++)
            results[i]->needs_closed_queue |= gml_gpu_left_queue_closed(runner->gpu, c->steps[step].order.queue);
        gml_context_request_kernels(runner->context, c);
        gml_case_destroy(c);
    }
    if (gml_runner_can_go_on(runner))
        gml_kernels_compile(runner->context->kernels);
}
