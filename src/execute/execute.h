/* Puts a case on a device.

   Create one context for a device, and bind any number of cases to it. A bound case owns its launches and holds its
   memory until it is released. Bound cases use the same memory wherever they can, so only one has its inputs in place:
   call gml_load before running another. Then either record a run into commands of your own,

       gml_record_reset(bound, commands, GML_POISON);
       gml_record_steps(bound, commands, gml_all_steps(bound));

   or, for steps on several queues or on the host, go through a gml_schedule. A case's first run is gml_run_first. */
#pragma once

#include "execute/ahead.h"
#include "execute/keep_alive.h"
#include "execute/memory.h"
#include "execute/staging.h"
#include "execute/utilities.h"

#define GML_SUBMISSION_NS (100 * GML_MS) /* the aim; well inside any watchdog */

/* ---- A device's context ---- */

typedef struct gml_context_desc {
    gml_gpu *gpu; /* it outlives the context */
    const char *builtin_shader_dir;
    double submission_limit_ns; /* a case that needs a longer submission is skipped; 0 for no limit */
    bool fixed_places;          /* for timing: see memory.h */
    uint64_t guard_zone_bytes;  /* behind each buffer */
} gml_context_desc;

typedef struct gml_context {
    gml_context_desc desc;
    const gml_device *device;
    gml_kernels *kernels;
    gml_ahead ahead;
    gml_utilities utilities;
    gml_memory memory;
    gml_arrays arrays;
    gml_staging staging;
    gml_commands *commands;     /* on the main queue, for work that is waited for at once */
    gml_keep_alive *keep_alive; /* NULL unless the clock is guarded */
    gml_view log, log_heads;    /* see logged.h; the second is the host's */
    bool trusts_stamps;
    struct {
        gml_commands **items;
        size_t count;
    } spare_commands[GML_QUEUE_COUNT];
    gml_arena arena;
} gml_context;

gml_context *gml_context_create(const gml_context_desc *desc, gml_error *error);
/* Release its cases first. */
void gml_context_destroy(gml_context *context);
/* Its `index`th commands for a queue, made on first use. */
gml_commands *gml_context_commands(gml_context *context, gml_queue queue, size_t index, gml_error *error);
/* Release the case with gml_case_destroy. */
gml_case *gml_context_describe(gml_context *context, const gml_point *point, gml_describe_fn describe);
/* Optional: notes a case's shaders, so that they are compiled together with others, in parallel. */
void gml_context_request_kernels(gml_context *context, const gml_case *c);

/* ---- A bound case ---- */

/* Where tests break a case, to show that the checks notice. The product sets neither. */
typedef struct gml_faults {
    bool (*drops_step)(const gml_case *c, const gml_step *step, bool first_run);
    void (*before_verifying)(gml_gpu *gpu, gml_commands *recording, const gml_case *c, size_t output, gml_view view,
                             bool first_run);
} gml_faults;

typedef struct gml_bound_resource {
    gml_view view; /* for an image, with the buffer through which it is loaded and verified */
    gml_region *region;
    gml_region *upload; /* its data as it came from the host; the region itself if the case reads that in place */
} gml_bound_resource;

typedef struct gml_bound {
    gml_context *context;
    gml_case *c;
    gml_arena arena;
    gml_bound_resource *resources;
    gml_launch *launches;    /* by step */
    bool *starts_submission; /* by step: where the first run found that a long case must be cut */
    unsigned scope;          /* of the barriers between its steps */
    bool in_first_run;
    bool is_instrumented; /* so it is slow, and only ever runs in slices */
    double first_run_ns;  /* an estimate on the long side */
    const char *label;    /* optional: around the steps, for a profiler */
    gml_faults faults;
} gml_bound;

/* The case must outlive the result. After a failure, `context->memory.ran_short` tells whether releasing other cases
   would help. */
gml_bound *gml_bind(gml_context *context, gml_case *c, gml_error *error);
void gml_release(gml_bound *bound);
gml_view gml_bound_view(const gml_bound *bound, gml_slot slot);
gml_view gml_bound_guard_zone(const gml_bound *bound, size_t resource);

/* Puts back the inputs that other cases have overwritten. */
bool gml_load(gml_bound *bound, gml_error *error);
/* Restores what the steps overwrite. Unless `poison` is 0, outputs and scratch are filled with it. */
void gml_record_reset(const gml_bound *bound, gml_commands *commands, uint32_t poison);
/* Both of these, in submissions of their own. */
bool gml_reset(gml_bound *bound, uint32_t poison, gml_error *error);

/* ---- Running ---- */

typedef struct gml_step_range {
    size_t first, end;
} gml_step_range;

static inline gml_step_range gml_all_steps(const gml_bound *bound) { return (gml_step_range){0, bound->c->step_count}; }

static inline bool gml_drops_step(const gml_bound *bound, const gml_step *step) {
    return bound->faults.drops_step && bound->faults.drops_step(bound->c, step, bound->in_first_run);
}

bool gml_step_waits_for(const gml_step *step, gml_step_range others);
/* Device steps of one queue, with the barriers that they need. */
void gml_record_steps(const gml_bound *bound, gml_commands *commands, gml_step_range steps);

/* Of steps whose first is on the device. */
bool gml_is_one_submission(const gml_bound *bound, gml_step_range steps);
/* Whether the steps start and end on the device, and its stamps can span them. */
bool gml_can_stamp(const gml_bound *bound, gml_step_range steps);

/* Any steps, cut into submissions and host calls. A context has commands for only one at a time. */
typedef struct gml_schedule gml_schedule;

typedef struct gml_duration {
    double wall_ns;
    bool stamped;
    uint64_t ticks;
} gml_duration;

/* It lives in the arena. */
gml_schedule *gml_schedule_create(gml_arena *arena, gml_bound *bound, gml_step_range steps, gml_error *error);
bool gml_schedule_run(gml_schedule *schedule, gml_duration *took, gml_error *error);
/* Creates one, and runs it once. */
bool gml_run_steps(gml_bound *bound, gml_step_range steps, gml_duration *took, gml_error *error);

/* Runs a case whose time is not known yet, after a gml_reset, without waking a watchdog or dispatching a grid that
   nothing wrote. */
bool gml_run_first(gml_bound *bound, gml_error *error);
