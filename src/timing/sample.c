/* Adds batches to a case's samples, under the clock guard. */
#include "timing/batch.h"

#include <math.h>

/* What a lead-in saves is nothing beside a longer run. */
#define LONGEST_LEAD_IN_NS (10 * GML_MS)
/* A cold case saves only the fetching of its code, up to 10 us a kernel: 0.4% of this, which every interval covers. */
#define LONGEST_COLD_LEAD_IN_NS_A_KERNEL (2.5 * GML_MS)

static bool raise_clock(gml_timer *timer, gml_error *error) {
    gml_context *context = timer->desc.context;
    const gml_launch idle = gml_utility_spin(&context->utilities, GML_SPIN_IDLE);
    const gml_launch load = gml_utility_spin(&context->utilities, GML_SPIN_LOAD);
    /* A guard that knows the fastest clock loads the device for as long as it takes, and no longer. */
    bool is_known = timer->guard.fastest.canary_ns > 0 && context->trusts_stamps;
    context->keep_alive = gml_keep_alive_start(context->desc.gpu, &idle, &load, error);
    gml_keep_alive_load(context->keep_alive, is_known ? 5 * GML_MS : GML_GUARD_LOAD_NS);
    return context->keep_alive != NULL;
}

bool gml_timer_start(gml_timer *timer, const gml_timer_desc *desc, gml_error *error) {
    *timer = (gml_timer){*desc};
    return gml_test_stamps(timer, error) && (!desc->guard_clock || raise_clock(timer, error));
}

void gml_timer_rest(gml_timer *timer) {
    gml_keep_alive_stop(timer->desc.context->keep_alive);
    timer->desc.context->keep_alive = NULL;
}

bool gml_timer_resume(gml_timer *timer, const gml_timer_desc *desc, gml_error *error) {
    gml_keep_alive *keep_alive = desc->context->keep_alive;
    gml_clocks now = {0}; /* which ends a settled level: a device that has rested has cooled */
    bool ok = true;
    timer->desc = *desc;
    if (keep_alive && timer->guard.settled.canary_ns > 0) {
        gml_keep_alive_pause(keep_alive);
        ok = gml_read_clocks(timer, &now, error);
        gml_keep_alive_resume(keep_alive);
    }
    gml_guard_begin_run(&timer->guard, now);
    return ok && (keep_alive || !desc->guard_clock || raise_clock(timer, error));
}

typedef struct sampling {
    gml_batch_desc batch;
    gml_step_range steps;
    double ns[GML_MAX_BATCH];
    gml_error *error;
} sampling;

static size_t count_kernel_changes(const gml_bound *bound) {
    size_t count = 1;
    for (size_t i = 1; i < bound->c->step_count; i++)
        count += bound->launches[i].kernel != bound->launches[i - 1].kernel;
    return count;
}

/* A submission's first run fetches its code. And reading the clocks, or other cases, have emptied the caches of a case
   that is meant to find them warm. */
static size_t lead_in_runs(const gml_timer *timer, const gml_bound *bound, const gml_samples *samples, double run_ns) {
    if (run_ns >= LONGEST_LEAD_IN_NS || !(timer->desc.guard_clock || samples->count))
        return 0;
    if (gml_case_executor(bound->c) == GML_BY_CPU) /* its caches take a few runs to settle, and its threads to wake */
        return (size_t)fmin(ceil(3 * GML_MS / run_ns), 4);
    return !bound->c->point->cold || run_ns < LONGEST_COLD_LEAD_IN_NS_A_KERNEL * (double)count_kernel_changes(bound);
}

static bool prepare(sampling *job, gml_timer *timer, gml_bound *bound, size_t wanted, const gml_samples *samples) {
    double run_ns = samples->run_ns > 0 ? samples->run_ns : bound->first_run_ns;
    const size_t most = GML_MAX_BATCH;
    size_t fitting = (size_t)fmax(1, fmin(GML_SUBMISSION_NS / run_ns, (double)most));
    job->steps = gml_all_steps(bound);
    job->batch = (gml_batch_desc){timer, bound, GML_MIN(wanted, fitting), .ranges = &job->steps, 1, job->ns};
    job->batch.lead_in = lead_in_runs(timer, bound, samples, run_ns);
    return gml_gpu_may_go_on(bound->context->desc.gpu, job->error) && gml_load(bound, job->error);
}

bool gml_warm_up(gml_timer *timer, gml_bound *bound, size_t runs, gml_samples *samples, gml_error *error) {
    for (sampling job = {.error = error}; runs; runs -= job.batch.runs) {
        if (!prepare(&job, timer, bound, runs, samples) || !gml_take_batch(&job.batch, NULL, error))
            return false;
        samples->run_ns = job.batch.run_ns;
    }
    return true;
}

static bool take(void *context, gml_clocks around[2]) {
    sampling *job = context;
    return gml_take_batch(&job->batch, around, job->error);
}

static bool load_then_read(void *context, double ns, gml_clocks *after) {
    const sampling *job = context;
    gml_timer *timer = job->batch.timer;
    gml_keep_alive *keep_alive = timer->desc.context->keep_alive;
    gml_keep_alive_load(keep_alive, ns);
    gml_keep_alive_pause(keep_alive);
    bool ok = gml_read_clocks(timer, after, job->error);
    gml_keep_alive_resume(keep_alive);
    if (ok && timer->desc.verbose)
        gml_log("  the clock was low; after %s of load the canary takes %s and the eviction %s",
                gml_format_time(ns).text, gml_format_time(after->canary_ns).text,
                gml_format_time(after->eviction_ns).text);
    return ok;
}

bool gml_sample(gml_timer *timer, gml_bound *bound, size_t count, uint32_t round, bool poison, gml_samples *samples,
                gml_error *error) {
    sampling job = {.error = error};
    gml_clocks clocks = {0};
    bool steady = true;
    if (!prepare(&job, timer, bound, count, samples))
        return false;
    job.batch.poison = poison;
    bool is_guarded = timer->desc.guard_clock && gml_case_executor(bound->c) != GML_BY_CPU;
    /* A case that unsettles the clock itself is flagged once, and costs no further retakes. */
    const gml_guard_calls calls = {take, samples->clock_unsteady ? NULL : load_then_read, &job};
    if (!(is_guarded ? gml_guard_take(&timer->guard, &calls, &clocks, &steady) : take(&job, NULL)))
        return false;
    bool host_timer = !gml_can_stamp(bound, job.steps);
    if (host_timer != samples->host_timer)
        gml_samples_clear(samples);
    if (!samples->count)
        samples->fastest_clocks_then = timer->guard.fastest;
    samples->host_timer = host_timer;
    samples->timer_step_ns = gml_timer_step_ns(timer, bound, host_timer);
    samples->clocks = gml_clocks_slowest(samples->clocks, clocks);
    samples->clock_unsteady |= !steady;
    gml_samples_add(samples, round, job.ns, job.batch.runs);
    samples->run_ns = fmax(job.batch.run_ns, samples->batches[samples->batch_count - 1].median_ns);
    return true;
}
