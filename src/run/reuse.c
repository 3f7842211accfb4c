/* A runner between two runs. */
#include "base/os.h"
#include "run/runner.h"

#define RESTING_HOST_BYTES (256 * GML_MIB)

static void let_clock_go(gml_runner *runner) {
    gml_timer_rest(&runner->timer);
    gml_os_end_presence(runner->presence);
    runner->presence = NULL;
}

void gml_runner_rest(gml_runner *runner) {
    if (!runner->context) /* it could not be opened again */
        return;
    let_clock_go(runner);
    gml_arrays_trim(&runner->context->arrays, RESTING_HOST_BYTES);
}

static bool suits(const gml_runner *runner, const gml_runner_desc *desc) {
    const gml_runner_desc *old = &runner->desc;
    return gml_runner_can_go_on(runner) && !runner->has_every_queue && old->vulkan == desc->vulkan &&
           old->device_index == desc->device_index && old->queue == desc->queue && old->profile == desc->profile &&
           old->submission_limit_ns == desc->submission_limit_ns;
}

/* What the last run did not use is unlikely to be wanted again, and what it used may well be. */
static void trim(gml_context *context) {
    if (!context)
        return;
    gml_memory_trim_unused(&context->memory);
    gml_arrays_trim_unused(&context->arrays);
}

/* The clock is left as it is by a run that times nothing. */
static bool resume_timing(gml_runner *runner, bool was_shared) {
    const bool has_rested = !runner->context->keep_alive;
    const bool guards = runner->desc.guard_clock;
    if (!guards)
        let_clock_go(runner);
    gml_runner_announce(runner);
    /* Doubtful ceilings are measured again once there is hope of better ones. */
    if (guards != runner->timer.desc.guard_clock || (has_rested && runner->conditions.ceilings.clock_unsteady) ||
        (was_shared && !gml_os_another_is_present(runner->presence)))
        runner->is_calibrated = false;
    const gml_timer_desc timer = {runner->context, guards, runner->desc.verbose, runner->desc.replace_time};
    return gml_timer_resume(&runner->timer, &timer, &(gml_error){0});
}

bool gml_runner_begin_run(gml_runner *runner, const gml_runner_desc *desc) {
    if (!suits(runner, desc))
        return false;
    const bool was_shared = runner->conditions.shared_device;
    runner->desc = *desc;
    runner->stopping = gml_usual_stopping(desc->iterations);
    runner->round = 0;
    gml_runner_refresh(runner);
    trim(runner->context);
    trim(runner->verifier.robust_context);
    if (desc->verify_only)
        return true;
    runner->conditions.shared_device = false;
    runner->conditions.clock_drop = 0;
    return resume_timing(runner, was_shared);
}
