/* Private to this folder: the engine's state, and a case bound to the device. */
#pragma once

#include "measure/chores.h"
#include "measure/engine.h"
#include "measure/keeper.h"
#include "measure/pool.h"
#include "measure/slab.h"
#include "measure/staging.h"

typedef struct gml_commands_list {
    gml_commands **items;
    size_t count;
} gml_commands_list;

struct gml_engine {
    gml_engine_desc desc;
    const gml_device *device;
    gml_arena arena;
    gml_kernels *kernels;
    gml_chores chores;
    gml_slab slab;
    gml_pool pool;
    gml_arrays arrays;
    gml_staging staging;
    gml_keeper *keeper;
    double load_end_ns;
    gml_guard guard;
    gml_commands *commands; /* on the main queue, for setting up and verifying */
    gml_commands_list spare_commands[GML_QUEUE_COUNT];
    gml_gpu *twin_gpu;
    gml_engine *twin;
    bool guards_bounds; /* it is another engine's twin */
    bool trusts_stamps, had_company;
    unsigned quiet_core;                 /* 0 until it is chosen */
    uint64_t tick_step[GML_QUEUE_COUNT]; /* the greatest common divisor of all times so far */
    uint64_t *verified;                  /* keys of (expectation, digest) pairs that the CPU has passed */
    size_t verified_count;
};

/* The engine's `index`th commands for a queue, made on first use. */
gml_commands *gml_engine_commands(gml_engine *engine, gml_queue queue, size_t index, gml_error *error);

typedef struct gml_bound_resource {
    gml_view view;     /* for an image, with the buffer through which it is loaded and verified */
    gml_view pristine; /* of uploaded data that is copied into the view */
} gml_bound_resource;

typedef struct gml_trial {
    gml_engine *engine;
    gml_case *c;
    gml_sampling sampling;
    gml_seams seams;
    gml_result *result;
    gml_error *error;
    gml_bound_resource *resources;
    gml_launch *launches;    /* by step */
    bool *starts_submission; /* by step, once set up: where a long case is cut */
    unsigned scope;          /* of the barriers between its steps */
    bool first_run;
} gml_trial;

#define GML_INTERRUPTED "interrupted"
#define GML_SUBMISSION_NS (100 * GML_MS) /* the aim; well inside any watchdog */

/* Fails after an interrupt. */
bool gml_trial_carries_on(gml_trial *trial);

/* gml_engine_measure, with settings of its own. */
void gml_engine_try(gml_engine *engine, gml_case *c, gml_sampling sampling, gml_seams seams, gml_result *result);

/* setup.c */
bool gml_trial_set_up(gml_trial *trial);
void gml_trial_tear_down(gml_trial *trial, bool succeeded);
gml_view gml_trial_view(const gml_trial *trial, gml_slot slot);
/* Restores what the steps overwrite. With `poison`, outputs and scratch are poisoned too. */
void gml_trial_record_reset(const gml_trial *trial, gml_commands *commands, bool poison);

/* summary.c: how the case will run, from its plain data and its launches. */
void gml_trial_summarise_case(const gml_trial *trial);
void gml_trial_summarise_dispatches(const gml_trial *trial);
void gml_trial_summarise_take(const gml_trial *trial);

/* steps.c */
typedef struct gml_step_range {
    size_t first, end;
} gml_step_range;

static inline gml_step_range gml_all_steps(const gml_trial *trial) { return (gml_step_range){0, trial->c->step_count}; }

bool gml_step_waits_for(const gml_step *step, gml_step_range others);
bool gml_trial_drops(const gml_trial *trial, const gml_step *step); /* only in tests */
/* Device steps of one queue, with the barriers that they need. */
void gml_trial_record_steps(const gml_trial *trial, gml_commands *commands, gml_step_range steps);

/* schedule.c */
/* Of steps whose first is on the device. */
bool gml_trial_is_one_submission(const gml_trial *trial, gml_step_range steps);
/* Any steps, cut into submissions and host calls. It lives in the case's arena, and only one exists at a time. Stamps
   time it if they can, and else the host's clock. */
typedef struct gml_schedule gml_schedule;
gml_schedule *gml_schedule_create(gml_trial *trial, gml_step_range steps);
bool gml_schedule_run(gml_schedule *schedule, double *ns);

/* stamps.c */
bool gml_engine_test_stamps(gml_engine *engine, gml_error *error);
/* Whether the steps start and end on the device, and its stamps can span them. */
bool gml_trial_can_stamp(const gml_trial *trial, gml_step_range range);
double gml_engine_ticks_ns(gml_engine *engine, gml_queue queue, uint64_t ticks);
void gml_engine_record_stamped_spin(const gml_engine *engine, gml_commands *commands, gml_spin spin);
/* From a stamp to the next. */
double gml_engine_stamped_ns(gml_engine *engine, const gml_commands *commands, uint32_t stamp);
double gml_trial_timer_step(const gml_trial *trial);

/* quiet_core.c: with the keeper paused. */
bool gml_engine_move_to_quiet_core(gml_engine *engine, gml_error *error);

/* timing.c */
typedef struct gml_batch {
    gml_trial *trial;
    size_t count;
    double *samples_ns;
    double wall_ns;
} gml_batch;

#define GML_MAX_BATCH (GML_MAX_STAMPS / 2 - 8) /* the rest read the clocks */

gml_keeper *gml_trial_keeper_to_pause(const gml_trial *trial); /* or NULL */
/* Restores and evicts for one run, in a submission of its own. */
bool gml_trial_prepare_apart(gml_trial *trial, bool poison);
/* Both poison before their last sample. The second is judged by the clock guard, and notes the verdict. */
bool gml_batch_take(gml_batch *batch);
bool gml_batch_take_guarded(gml_batch *batch);
/* One run, with the time of each range of steps. */
bool gml_trial_time_ranges(gml_trial *trial, const gml_step_range *ranges, size_t count, double *ns);

/* first_run.c: `run_ns` estimates one sample with its preparation. */
bool gml_trial_run_first(gml_trial *trial, double *run_ns);

/* sample.c: takes the samples and the stages' times. */
bool gml_trial_sample(gml_trial *trial, double run_ns);
bool gml_trial_time_stages(gml_trial *trial);

/* verify.c */
bool gml_trial_verify(gml_trial *trial);
/* One digest for each resource; 0 for those that are not `wanted`. */
bool gml_trial_digest(gml_trial *trial, bool (*wanted)(const gml_resource_desc *), uint64_t *digests);

/* bounds.c */
gml_engine *gml_engine_twin(gml_engine *engine, gml_error *error);
uint64_t gml_trial_guard_bytes(const gml_trial *trial, uint64_t bytes);
bool gml_trial_stays_in_bounds(gml_trial *trial);

/* prepare.c: what must run before a case does: its bounds check, and the case whose outputs it is compared with. */
bool gml_trial_prepare(const gml_trial *trial);
