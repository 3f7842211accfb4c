/* A case's samples, batch by batch, and what follows from them. */
#pragma once

#include "base/arena.h"
#include "timing/guard.h"

#include <stdint.h>

#define GML_FEWEST_FOR_INTERVAL 6

typedef struct gml_interval {
    bool known;
    double low, high;
} gml_interval;

typedef struct gml_summary {
    double median, p95;
    gml_interval ci95; /* of the median; unknown under 6 samples */
} gml_summary;

/* Of at least one value. The interval comes from order statistics. */
gml_summary gml_summarise(const double *values, size_t count);
/* Half the interval's width over the median; 0 without an interval. */
double gml_relative_half_width(gml_summary summary);

typedef struct gml_batch {
    uint32_t round; /* rises from batch to batch */
    uint32_t count;
    double median_ns;
} gml_batch;

/* Zero-initialise, and release with gml_samples_clear. */
typedef struct gml_samples {
    gml_arena arena;
    double *ns;
    gml_batch *batches;
    size_t count, batch_count;
    bool host_timer;
    double timer_step_ns;
    double run_ns;                  /* of one sample with its preparation */
    gml_clocks clocks;              /* the slowest around any batch */
    gml_clocks fastest_clocks_then; /* that the guard had seen by the first batch */
    bool clock_unsteady;
} gml_samples;

void gml_samples_add(gml_samples *samples, uint32_t round, const double *ns, size_t count);
void gml_samples_clear(gml_samples *samples);

/* The median of all samples. Its interval covers the spread between the batches, and reaches at least a step of the
   timer and `least_share` of the median to each side. */
gml_summary gml_typical_time(const gml_samples *samples, double least_share);

typedef struct gml_timing {
    const gml_samples *samples;
    gml_summary time;
    double items; /* 0 where there are none */
} gml_timing;

typedef struct gml_speedup {
    double ratio;
    gml_interval ci95;
    size_t rounds; /* that it comes from; 0 if it comes from the two times instead */
} gml_speedup;

/* How many times faster `timing` is than `base`, per item: the median of their ratios within rounds. Cases that share
   too few rounds are compared by their times, and a difference of their clocks then widens the interval. */
gml_speedup gml_speedup_over(gml_timing base, gml_timing timing);
