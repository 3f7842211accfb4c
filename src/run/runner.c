/* The runner's hold on the device. */
#include "run/runner.h"

#include "base/os.h"

#include <stdlib.h>

static bool open_device(gml_runner *runner, bool with_every_queue, gml_error *error) {
    const gml_runner_desc *desc = &runner->desc;
    runner->gpu =
        gml_gpu_create(desc->vulkan, desc->device_index, desc->queue, with_every_queue, runner->is_robust, error);
    runner->has_every_queue = with_every_queue;
    if (!runner->gpu)
        return false;
    runner->conditions.device = gml_gpu_device(runner->gpu);
    runner->conditions.queue = gml_gpu_main_queue(runner->gpu);
    /* A profiler's capture would hold the whole of the shared allocation. */
    runner->context = gml_context_create(
        &(gml_context_desc){runner->gpu, desc->builtin_shader_dir, desc->submission_limit_ns, !desc->profile}, error);
    runner->verifier = (gml_verifier){runner->context};
    const gml_timer_desc timer = {runner->context, desc->guard_clock, desc->verbose, desc->replace_time};
    return runner->context && gml_staging_probe(&runner->context->staging, runner->context->commands, error) &&
           gml_timer_start(&runner->timer, &timer, error);
}

static void close_device(gml_runner *runner) {
    gml_verifier_destroy(&runner->verifier);
    gml_context_destroy(runner->context);
    gml_gpu_destroy(runner->gpu);
    runner->verifier = (gml_verifier){0};
    runner->context = NULL;
    runner->gpu = NULL;
}

void gml_runner_announce(gml_runner *runner) {
    const gml_runner_desc *desc = &runner->desc;
    const gml_device *device = gml_vulkan_device(desc->vulkan, desc->device_index);
    if (desc->guard_clock && !runner->presence)
        runner->presence = gml_os_announce_presence(
            gml_label_format("gpu-memory-layout-%x-%x-%zu", device->vendor_id, device->device_id, desc->device_index)
                .text);
}

gml_runner *gml_runner_create(const gml_runner_desc *desc, gml_error *error) {
    gml_runner *runner = gml_allocate(1, sizeof *runner);
    *runner = (gml_runner){*desc, gml_usual_stopping(desc->iterations)};
    gml_runner_announce(runner);
    if (open_device(runner, false, error))
        return runner;
    if (!gml_runner_is_hung(runner))
        gml_runner_destroy(runner);
    return NULL; // NOLINT(clang-analyzer-unix.Malloc): a hung device cannot be closed
}

void gml_runner_destroy(gml_runner *runner) {
    if (!runner)
        return;
    close_device(runner);
    gml_os_end_presence(runner->presence);
    free(runner->held);
    free(runner);
}

bool gml_runner_reopen(gml_runner *runner, bool with_every_queue) {
    gml_error error;
    close_device(runner);
    bool ok = open_device(runner, with_every_queue, &error) &&
              (!runner->is_calibrated || gml_prepare_eviction(&runner->timer, &runner->conditions.ceilings, &error));
    runner->failure = ok ? (gml_error){0} : error;
    return ok;
}

bool gml_runner_can_go_on(const gml_runner *runner) {
    return !runner->failure.text[0] && gml_gpu_may_go_on(runner->gpu, &(gml_error){0}) && !gml_gpu_is_lost(runner->gpu);
}

bool gml_runner_recover(gml_runner *runner) {
    if (!runner->failure.text[0] && gml_gpu_is_lost(runner->gpu) && !gml_runner_is_hung(runner) &&
        gml_gpu_may_go_on(runner->gpu, &(gml_error){0}))
        gml_runner_reopen(runner, runner->has_every_queue);
    return gml_runner_can_go_on(runner);
}

bool gml_runner_is_hung(const gml_runner *runner) { return runner->gpu && gml_gpu_is_hung(runner->gpu); }

bool gml_allows_stray_reads(const gml_experiment *experiment, bool in_every_experiment) {
    return experiment->is_custom && (experiment->allows_stray_reads || in_every_experiment);
}

bool gml_runner_allows_stray_reads(const gml_runner *runner, const gml_experiment *experiment) {
    return gml_allows_stray_reads(experiment, runner->desc.allow_stray_reads);
}

gml_case *gml_runner_describe(gml_runner *runner, const gml_result *result) {
    return gml_context_describe(runner->context, &result->planned.point, result->planned.describe);
}

static void for_each_cache(gml_runner *runner, void (*call)(gml_kernels *kernels)) {
    gml_context *const contexts[] = {runner->context, runner->verifier.robust_context};
    for (size_t i = 0; i < GML_COUNT(contexts) && !runner->held_count; i++)
        if (contexts[i])
            call(contexts[i]->kernels);
}

void gml_runner_trim(gml_runner *runner) { for_each_cache(runner, gml_kernels_trim); }

void gml_runner_refresh(gml_runner *runner) { for_each_cache(runner, gml_kernels_refresh); }

bool gml_runner_calibrate(gml_runner *runner) {
    gml_error error;
    bool ok = gml_measure_ceilings(&runner->timer, &runner->verifier, &runner->conditions.ceilings, &error);
    if (!ok)
        runner->failure = error;
    runner->is_calibrated |= ok;
    return ok;
}

bool gml_runner_has_outrun(const gml_runner *runner, gml_clocks fastest_clocks_then) {
    return gml_guard_has_outrun(&runner->timer.guard, fastest_clocks_then);
}
