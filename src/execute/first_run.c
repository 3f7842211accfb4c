/* A case's first run. Nothing tells beforehand how long it takes, and a watchdog resets a GPU that one submission
   keeps busy for too long. So the steps run one by one, and each dispatch in growing slices, until the times show
   either that the case is safe to run whole or that it must be skipped. */
#include "execute/execute.h"

#include <math.h>

#define FIRST_SLICE 16
/* More workgroups than any GPU holds at once, so that those which wait for each other stay together. */
#define FIRST_SLICE_IF_GROUPS_WAIT 8192
/* Few workgroups leave the device mostly idle, so only a growing slice shows its real speed. */
#define LEAST_GROWTH 2
#define MOST_GROWTH 64
#define MOST_SLOWDOWN 30 /* of an instrumented shader */

static bool fits_the_limit(const gml_bound *bound, double ns, gml_error *error) {
    double limit = bound->context->desc.submission_limit_ns;
    return !(limit > 0) || ns <= limit * (bound->is_instrumented ? MOST_SLOWDOWN : 1) ||
           GML_UNSUPPORTED(error,
                           "one submission would take about %s, which is past the limit of %s that keeps a watchdog "
                           "from resetting the GPU; use a smaller size, or raise the submission limit",
                           gml_format_time(ns).text, gml_format_time(limit).text);
}

static bool run_steps(gml_bound *bound, gml_step_range steps, double *ns, gml_error *error) {
    gml_duration took;
    if (!gml_gpu_may_go_on(bound->context->desc.gpu, error) || !gml_run_steps(bound, steps, &took, error))
        return false;
    /* The wall time also holds what the driver does only once. But stamps that have failed must not hide a long run. */
    double stamped_ns = (double)took.ticks * bound->context->device->timestamp_period_ns;
    bool believable = took.ticks && stamped_ns < 2 * took.wall_ns && took.wall_ns < fmax(100 * stamped_ns, 10 * GML_MS);
    *ns = believable ? stamped_ns : took.wall_ns;
    return true;
}

/* Sets the launch to the box of about `wanted` groups that follows the first `done` of `grid`, and counts it. Only
   the first row is ever cut, and only the first plane. */
static uint64_t select_slice(gml_launch *launch, const uint32_t grid[3], uint64_t done, uint64_t wanted) {
    size_t axis = 0;
    uint64_t unit = 1;
    for (; axis < 2 && (done >= unit * grid[axis] || (!done && wanted >= unit * grid[axis])); axis++)
        unit *= grid[axis];
    for (size_t i = 0; i < 3; i++) {
        launch->base[i] = 0;
        launch->grid[i] = i < axis ? grid[i] : 1;
    }
    launch->base[axis] = (uint32_t)(done / unit);
    launch->grid[axis] = (uint32_t)GML_MIN(gml_ceil_div(wanted, unit), grid[axis] - launch->base[axis]);
    return unit * launch->grid[axis];
}

/* Gives the time that the dispatch will take whole, erring on the long side. */
static bool run_in_slices(gml_bound *bound, size_t index, const uint32_t grid[3], double *ns, gml_error *error) {
    gml_launch *launch = &bound->launches[index];
    const uint64_t groups = (uint64_t)grid[0] * grid[1] * grid[2];
    uint64_t wanted = gml_kernel_shader(launch->kernel)->groups_may_wait ? FIRST_SLICE_IF_GROUPS_WAIT : FIRST_SLICE;
    uint64_t largest = 0;
    double ns_a_group = 0;
    double spent_ns = 0;
    for (uint64_t done = 0; done < groups;) {
        uint64_t count = select_slice(launch, grid, done, wanted);
        double slice_ns = 0;
        if (ns_a_group * (double)count > bound->context->desc.submission_limit_ns &&
            !fits_the_limit(bound, ns_a_group * (double)groups, error))
            return false;
        if (!run_steps(bound, (gml_step_range){index, index + 1}, &slice_ns, error))
            return false;
        done += count;
        spent_ns += slice_ns;
        if (count >= largest) {
            largest = count;
            ns_a_group = slice_ns / (double)count;
            wanted = (uint64_t)((double)count * fmin(fmax(GML_SUBMISSION_NS / slice_ns, LEAST_GROWTH), MOST_GROWTH));
        }
        /* A copy may take longer than the limit, so its slices must stop growing. */
        if (bound->is_instrumented && 2 * slice_ns > bound->context->desc.submission_limit_ns) {
            if (!fits_the_limit(bound, ns_a_group * (double)groups, error))
                return false;
            wanted = count;
        }
    }
    *ns = fmin(spent_ns, ns_a_group * (double)groups);
    return true;
}

/* Both poisons lie just below a power of two. A word between is poison that a shader has added to. */
static bool is_unwritten(uint32_t word) {
    return (word | 1U << 31) >= GML_MIN(GML_POISON | 1U << 31, GML_SECOND_POISON);
}

static bool read_indirect_grid(gml_bound *bound, size_t index, uint32_t grid[3], gml_error *error) {
    const uint32_t *limit = bound->context->device->max_grid;
    const char *name = bound->c->resources[bound->c->steps[index].dispatch.indirect.id - 1].name;
    gml_view words = bound->launches[index].indirect;
    words.bytes = 3 * sizeof *grid;
    if (!gml_staging_fetch(&bound->context->staging, words, grid, error))
        return false;
    for (size_t axis = 0; axis < 3; axis++) {
        gml_label fault = gml_label_format("is unwritten along %c", "xyz"[axis]);
        if (!is_unwritten(grid[axis]))
            fault = gml_label_format("has %u workgroups along %c, past the device's limit of %u", grid[axis],
                                     "xyz"[axis], limit[axis]);
        if (is_unwritten(grid[axis]) || grid[axis] > limit[axis])
            return GML_FAIL(error,
                            "wrong result after the first run of the steps before it: the indirect grid in %s %s", name,
                            fault.text);
    }
    return true;
}

static bool run_with_care(gml_bound *bound, size_t index, double *ns, gml_error *error) {
    gml_launch *launch = &bound->launches[index];
    const gml_launch whole = *launch;
    uint32_t grid[3] = {whole.grid[0], whole.grid[1], whole.grid[2]};
    if (whole.indirect.buffer && !read_indirect_grid(bound, index, grid, error))
        return false;
    if (!(bound->context->desc.submission_limit_ns > 0) || !whole.kernel ||
        bound->c->steps[index].dispatch.resized_by_host || gml_kernel_shader(whole.kernel)->reads_grid_size)
        return run_steps(bound, (gml_step_range){index, index + 1}, ns, error);
    launch->indirect = (gml_view){0};
    bool ok = run_in_slices(bound, index, grid, ns, error);
    *launch = whole;
    return ok;
}

/* Where a barrier stands anyway, a long case is cut into several submissions. */
static bool run_step_by_step(gml_bound *bound, gml_error *error) {
    const bool has_watchdog = bound->context->desc.submission_limit_ns > 0;
    double unbroken_ns = 0;
    double submission_ns = 0;
    for (size_t i = 0; i < bound->c->step_count; i++) {
        const gml_step *step = &bound->c->steps[i];
        double ns = 0;
        if (!run_with_care(bound, i, &ns, error))
            return false;
        bound->first_run_ns += ns;
        if (step->kind == GML_STEP_HOST)
            continue;
        bool follows_a_barrier = i > 0 && gml_step_waits_for(step, (gml_step_range){i - 1, i});
        unbroken_ns = (follows_a_barrier ? 0 : unbroken_ns) + ns;
        if (!fits_the_limit(bound, unbroken_ns, error))
            return false;
        bound->starts_submission[i] = has_watchdog && follows_a_barrier && submission_ns + ns > GML_SUBMISSION_NS;
        submission_ns = (bound->starts_submission[i] ? 0 : submission_ns) + ns;
    }
    return true;
}

bool gml_run_first(gml_bound *bound, gml_error *error) {
    gml_context *context = bound->context;
    bool needs_care = context->desc.submission_limit_ns > 0;
    for (size_t i = 0; i < bound->c->step_count; i++)
        needs_care |= bound->launches[i].indirect.buffer != NULL;
    /* Each submission would wait behind the idle work. The load that raises the clock must not be waited for. */
    bool pauses = bound->c->step_count > 1 && !gml_keep_alive_is_loading(context->keep_alive);
    gml_keep_alive_pause(pauses ? context->keep_alive : NULL);
    bound->first_run_ns = 0;
    bool ok = needs_care ? run_step_by_step(bound, error)
                         : run_steps(bound, gml_all_steps(bound), &bound->first_run_ns, error);
    gml_keep_alive_resume(pauses ? context->keep_alive : NULL);
    return ok;
}
