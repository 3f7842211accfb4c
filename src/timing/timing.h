/* Times bound cases.

   Make one timer for a context. Each call of gml_sample adds one batch to a case's samples. To compare cases, sample
   them in turn with the same round number: gml_speedup_over then works from the ratios within rounds. stopping.h tells
   how many samples and rounds a case needs, and ceilings.h measures the device itself.

   Every batch's timestamps are held against the host's clock, which takes over if they fail. With the clock guard, a
   batch on a clock that has fallen is taken again: see guard.h. */
#pragma once

#include "execute/execute.h"
#include "timing/statistics.h"

typedef enum gml_timed {
    GML_TIMED_CANARY,
    GML_TIMED_EVICTION,
    GML_TIMED_SAMPLE,
    GML_TIMED_TRIAL /* the host's time for trying a shape */
} gml_timed;

typedef struct gml_timer_desc {
    gml_context *context;
    bool guard_clock, verbose;
    double (*replace_time)(gml_timed what, const gml_case *c, double ns); /* for tests: a simulated clock */
} gml_timer_desc;

typedef struct gml_timer {
    gml_timer_desc desc;
    gml_guard guard;
    double quickest_canary_ns;           /* whose stamps the host's clock has borne out */
    uint64_t tick_step[GML_QUEUE_COUNT]; /* the greatest common divisor of all times so far */
    unsigned cpu_core;                   /* 0 until it is chosen */
    bool in_round;
    gml_clocks last_reading; /* in a round: after the last batch, if the device has had no other work since */
} gml_timer;

/* With the clock guard, this starts the load that raises the clock, which runs while the caller compiles. */
bool gml_timer_start(gml_timer *timer, const gml_timer_desc *desc, gml_error *error);
/* Stops keeping the device busy, so that its clock may fall. */
void gml_timer_rest(gml_timer *timer);
/* For another run, after a rest or without one. What the timer knows of the stamps and the fastest clock stays. */
bool gml_timer_resume(gml_timer *timer, const gml_timer_desc *desc, gml_error *error);

/* Runs that are not recorded. */
bool gml_warm_up(gml_timer *timer, gml_bound *bound, size_t runs, gml_samples *samples, gml_error *error);

/* Takes `count` samples, or as many of them as one submission holds. With `poison`, the last starts from poisoned
   outputs, for gml_verify_again. Samples by a timer that has since failed are dropped. */
bool gml_sample(gml_timer *timer, gml_bound *bound, size_t count, uint32_t round, bool poison, gml_samples *samples,
                gml_error *error);

/* Optional, around batches that follow each other with no work of the host's between. The device then goes from one to
   the next with no idle work, and one reading of the clocks serves both. */
void gml_begin_round(gml_timer *timer);
void gml_end_round(gml_timer *timer);

/* The time of each stage, as the median of separate runs. It adds nothing for a case of one stage. */
bool gml_time_stages(gml_timer *timer, gml_bound *bound, size_t runs, gml_arena *arena, gml_params *stages_ns,
                     gml_error *error);
/* The time that the `counted` steps take together, as the median of whole runs. */
bool gml_time_steps(gml_timer *timer, gml_bound *bound, size_t runs, const bool *counted, double *ns, gml_error *error);
