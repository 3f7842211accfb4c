/* A case's first run. Nothing tells beforehand how long it takes, and a watchdog resets a GPU that one submission
   keeps busy for too long. So the steps run one by one, and each dispatch in growing slices, until the times show
   either that the case is safe to run whole or that it must be skipped. */
#include "base/os.h"
#include "measure/trial.h"

#include <math.h>

#define FIRST_SLICE 16
/* More workgroups than any GPU holds at once, so that those which wait for each other stay together. */
#define FIRST_SLICE_IF_GROUPS_WAIT 8192
/* Few workgroups leave the device mostly idle, so only a growing slice shows its real speed. */
#define LEAST_GROWTH 2
#define MOST_GROWTH 64

static bool fits_the_limit(gml_trial *trial, double ns) {
    double limit = trial->sampling.watchdog_ns;
    return ns <= limit || GML_UNSUPPORTED(trial->error,
                                          "one submission would take about %s, which is past the limit of %s that "
                                          "keeps a watchdog from resetting the GPU; use a smaller --size, or raise "
                                          "--submission-limit",
                                          gml_format_time(ns).text, gml_format_time(limit).text);
}

static bool run_step(gml_trial *trial, size_t index, double *ns) {
    gml_schedule *schedule = gml_schedule_create(trial, (gml_step_range){index, index + 1});
    return gml_trial_carries_on(trial) && schedule && gml_schedule_run(schedule, ns);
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
static bool run_in_slices(gml_trial *trial, size_t index, const uint32_t grid[3], double *ns) {
    gml_launch *launch = &trial->launches[index];
    const uint64_t groups = (uint64_t)grid[0] * grid[1] * grid[2];
    uint64_t wanted = gml_kernel_shader(launch->kernel)->groups_may_wait ? FIRST_SLICE_IF_GROUPS_WAIT : FIRST_SLICE;
    uint64_t largest = 0;
    double ns_a_group = 0;
    double spent_ns = 0;
    for (uint64_t done = 0; done < groups;) {
        uint64_t count = select_slice(launch, grid, done, wanted);
        double slice_ns = 0;
        if (ns_a_group * (double)count > trial->sampling.watchdog_ns)
            return fits_the_limit(trial, ns_a_group * (double)groups);
        if (!run_step(trial, index, &slice_ns))
            return false;
        done += count;
        spent_ns += slice_ns;
        if (count >= largest) {
            largest = count;
            ns_a_group = slice_ns / (double)count;
            wanted = (uint64_t)((double)count * fmin(fmax(GML_SUBMISSION_NS / slice_ns, LEAST_GROWTH), MOST_GROWTH));
        }
    }
    *ns = fmin(spent_ns, ns_a_group * (double)groups);
    return true;
}

static bool run_with_care(gml_trial *trial, size_t index, double *ns) {
    gml_launch *launch = &trial->launches[index];
    if (!launch->kernel || launch->indirect.buffer || trial->c->steps[index].dispatch.resized_by_host ||
        gml_kernel_shader(launch->kernel)->reads_grid_size)
        return run_step(trial, index, ns);
    const gml_launch whole = *launch;
    bool ok = run_in_slices(trial, index, whole.grid, ns);
    *launch = whole;
    return ok;
}

/* Where a barrier stands anyway, a long case is cut into several submissions. */
static bool run_step_by_step(gml_trial *trial, double *total_ns) {
    double unbroken_ns = 0;
    double submission_ns = 0;
    for (size_t i = 0; i < trial->c->step_count; i++) {
        const gml_step *step = &trial->c->steps[i];
        double ns = 0;
        if (!run_with_care(trial, i, &ns))
            return false;
        *total_ns += ns;
        if (step->kind == GML_STEP_HOST)
            continue;
        bool follows_a_barrier = i > 0 && gml_step_waits_for(step, (gml_step_range){i - 1, i});
        unbroken_ns = (follows_a_barrier ? 0 : unbroken_ns) + ns;
        if (!fits_the_limit(trial, unbroken_ns))
            return false;
        trial->starts_submission[i] = follows_a_barrier && submission_ns + ns > GML_SUBMISSION_NS;
        submission_ns = (trial->starts_submission[i] ? 0 : submission_ns) + ns;
    }
    trial->result->host_timer = !gml_trial_can_stamp(trial, gml_all_steps(trial));
    return true;
}

static bool run_whole(gml_trial *trial, double *run_ns) {
    double ns = 0;
    gml_batch batch = {trial, 1, .samples_ns = &ns};
    bool ok = gml_batch_take(&batch);
    *run_ns = fmin(batch.wall_ns, ns + 10 * GML_MS); /* the wall time also holds what the driver does only once */
    return ok;
}

bool gml_trial_run_first(gml_trial *trial, double *run_ns) {
    if (!(trial->sampling.watchdog_ns > 0))
        return run_whole(trial, run_ns);
    gml_keeper *keeper = gml_trial_keeper_to_pause(trial);
    gml_keeper_pause(keeper);
    double start = gml_os_now_ns();
    bool ok = gml_trial_prepare_apart(trial, true);
    *run_ns = gml_os_now_ns() - start;
    ok = ok && run_step_by_step(trial, run_ns);
    gml_keeper_resume(keeper);
    return ok;
}
