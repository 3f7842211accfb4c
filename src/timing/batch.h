/* Private to this folder: one batch, and the stamps that time it. */
#pragma once

#include "timing/timing.h"

/* stamps.c */
/* Sets the context's trust in its stamps. */
bool gml_test_stamps(gml_timer *timer, gml_error *error);
double gml_ticks_ns(gml_timer *timer, gml_queue queue, uint64_t ticks);
/* From a stamp to the next. */
double gml_stamped_ns(gml_timer *timer, const gml_commands *commands, uint32_t stamp);
double gml_timer_step_ns(const gml_timer *timer, const gml_bound *bound, bool host_timer);
/* Takes two stamps. */
void gml_record_canary(const gml_timer *timer, gml_commands *commands);

/* What the stamps and the host's clock say of the same work. */
typedef struct gml_stamp_evidence {
    double stamped_ns, wall_ns;
    double canary_ns;
    bool has_empty_time;
} gml_stamp_evidence;

/* Whether the stamps can be right. Doubt has them tested anew, which may end the context's trust in them. */
bool gml_judge_stamps(gml_timer *timer, gml_stamp_evidence evidence, bool *believable, gml_error *error);

/* cpu_core.c: with the device idle. */
bool gml_move_to_quiet_core(gml_timer *timer, gml_error *error);

/* batch.c */
#define GML_MAX_BATCH (GML_MAX_STAMPS / 2 - 8) /* the other stamps read the clocks */

typedef struct gml_batch_desc {
    gml_timer *timer;
    gml_bound *bound;
    size_t runs;
    size_t lead_in;               /* runs before them that are not recorded */
    bool poison;                  /* before the last run */
    const gml_step_range *ranges; /* of steps, each timed apart */
    size_t range_count;
    double *ns;    /* by run and range */
    double run_ns; /* set to the time of one run with its preparation */
} gml_batch_desc;

/* With `around`, the clocks are read before and after it. They stay 0 without stamps. */
bool gml_take_batch(gml_batch_desc *batch, gml_clocks *around, gml_error *error);
bool gml_read_clocks(gml_timer *timer, gml_clocks *clocks, gml_error *error);
