/* Measures results on one device, and stays alive from run to run.

   Admitting a case binds and verifies it, takes its first batch, and verifies that too. The runner then holds it.
   gml_runner_finish samples all that it holds in rounds, and releases them. So cases that are admitted together are
   compared within rounds, as far as the device's memory holds them together. */
#pragma once

#include "run/result.h"
#include "run/shape_cache.h"
#include "timing/stopping.h"

struct gml_run_experiment;

/* Any of these may be NULL. */
typedef struct gml_listener {
    void (*case_begins)(void *context, const gml_result *result);
    void (*output_is_read)(void *context, const gml_result *result, const gml_user_output *output,
                           const gml_records *records);
    void (*round_begins)(void *context, size_t number);
    void (*case_ends)(void *context, const gml_result *result);
    void (*experiment_is_concluded)(void *context, const struct gml_run_experiment *experiment);
    void *context;
    /* Before a search tries a configuration: about how many follow it, and the best time at its point so far, or 0. */
    void (*search_goes_on)(void *context, const struct gml_run_experiment *experiment, size_t left, double best_ns);
} gml_listener;

typedef struct gml_runner_desc {
    gml_vulkan *vulkan;
    size_t device_index;
    gml_queue queue;
    const char *builtin_shader_dir;
    double submission_limit_ns;  /* a case that needs a longer submission is skipped; 0 for no limit */
    uint32_t iterations, warmup; /* 0 iterations: as many as the interval needs */
    bool guard_clock, verbose;
    bool verifies_every_batch;
    bool verify_only;                /* no case is timed, nor are the ceilings */
    bool profile;                    /* with `verify_only`: each case runs under its name as a label */
    bool allow_stray_reads;          /* in every user's experiment, as its own key does */
    const char *stray_reads_setting; /* optional: what a failure calls that */
    bool counts_no_bytes;            /* where a case asks for a trace, which takes longer than measuring it */
    bool explain;                    /* each case that gml_runner_finish releases, and each wrong one */
    const gml_target *explain_for;   /* default: the device, if it is a GPU */
    gml_listener listener;
    gml_faults faults; /* for tests, as is the next */
    double (*replace_time)(gml_timed what, const gml_case *c, double ns);
} gml_runner_desc;

/* What holds for all the cases of a run. */
typedef struct gml_conditions {
    const gml_device *device;
    gml_queue queue;
    gml_ceilings ceilings;
    double clock_drop;  /* the share by which the clock has settled below its best */
    bool shared_device; /* with another run of this program, at some time */
} gml_conditions;

typedef struct gml_held_case {
    gml_result *result;
    gml_bound *bound;
} gml_held_case;

typedef struct gml_runner {
    gml_runner_desc desc;
    gml_stopping_rule stopping; /* a policy may change it between groups of cases */
    gml_conditions conditions;
    gml_error failure; /* empty, or why nothing more can be measured */

    gml_gpu *gpu;
    gml_context *context;
    gml_verifier verifier;
    gml_timer timer;
    struct gml_os_presence *presence;
    bool wants_robust;               /* a policy sets it for cases that it compares with such as allow stray reads */
    bool has_every_queue, is_robust; /* how the device is open */
    bool is_calibrated, has_rates;
    gml_rates rates;
    gml_held_case *held;
    size_t held_count;
    uint32_t round;
    gml_shape_cache shapes;
} gml_runner;

/* Starts the load that raises the clock. */
gml_runner *gml_runner_create(const gml_runner_desc *desc, gml_error *error);
/* Never after gml_runner_is_hung, since it would not return. */
void gml_runner_destroy(gml_runner *runner);
/* Opens the device anew, as after its loss. The runner must hold no case. False sets its `failure`. */
bool gml_runner_reopen(gml_runner *runner, bool with_every_queue);
/* Does so if the device is lost, and has not hung. Gives whether the runner can go on. */
bool gml_runner_recover(gml_runner *runner);
/* Lets other runs of this program know that the device is in use, if the clock is guarded. */
void gml_runner_announce(gml_runner *runner);

/* reuse.c: readies a runner that holds no case for another run. False if only a new runner can serve that run. */
bool gml_runner_begin_run(gml_runner *runner, const gml_runner_desc *desc);
/* Until the next run, the device is left idle, and to others. */
void gml_runner_rest(gml_runner *runner);

/* False after an interrupt, a lost device or a `failure`. */
bool gml_runner_can_go_on(const gml_runner *runner);
bool gml_runner_is_hung(const gml_runner *runner);

/* Call it between runs: it forgets every kernel whose files have changed, and those that were not used lately. */
void gml_runner_refresh(gml_runner *runner);
/* Only the second of those, and only if the runner holds no case. */
void gml_runner_trim(gml_runner *runner);
/* Optional: compiles the shaders of one experiment's cases in parallel, and sets their `needs_closed_queue`. */
void gml_runner_compile(gml_runner *runner, gml_result *const *results, size_t count);
/* Measures the ceilings, which admitting does once by itself. False sets the runner's `failure`. */
bool gml_runner_calibrate(gml_runner *runner);
/* Whether the clock was still climbing when it was measured. */
bool gml_runner_has_outrun(const gml_runner *runner, gml_clocks fastest_clocks_then);

bool gml_allows_stray_reads(const gml_experiment *experiment, bool in_every_experiment);
bool gml_runner_allows_stray_reads(const gml_runner *runner, const gml_experiment *experiment);
/* Opens the device with robust buffer access if the experiment allows stray reads, and else without. That may finish
   the cases that the runner holds, so call it before describing a case. */
void gml_runner_suit(gml_runner *runner, const gml_experiment *experiment);
gml_case *gml_runner_describe(gml_runner *runner, const gml_result *result);
/* Takes over the case, and checks it against `result->reference` if that is set. */
void gml_runner_admit(gml_runner *runner, gml_result *result, gml_case *c);
/* Computes a right case's outputs again, unless the host still has them: see gml_answer_records. */
bool gml_runner_recall(gml_runner *runner, gml_result *reference, gml_error *error);
/* Ends a case that will not be admitted, and takes it over. */
void gml_runner_refuse(gml_runner *runner, gml_result *result, gml_case *c, const gml_error *why);
/* One more batch of each held case that its stopping rule wants one of. False if there was none. */
bool gml_runner_take_round(gml_runner *runner);
/* Releases one held case early, with the samples that it has. */
void gml_runner_release(gml_runner *runner, const gml_result *result);
void gml_runner_finish(gml_runner *runner);
