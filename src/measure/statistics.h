#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct gml_interval {
    bool known;
    double low, high;
} gml_interval;

typedef struct gml_summary {
    double median, p95;
    gml_interval ci95; /* of the median, from order statistics; unknown under 6 samples */
} gml_summary;

/* Needs at least one sample. The interval is at least one timer step wide. */
gml_summary gml_summarise(const double *samples, size_t count, double timer_step);

/* Half the interval's width over the median; 0 without an interval. */
double gml_relative_half_width(gml_summary summary);

typedef struct gml_timing {
    gml_summary time;
    double items, canary_ns; /* 0 where there is none */
} gml_timing;

typedef struct gml_speedup {
    double ratio;
    gml_interval ci95;
} gml_speedup;

/* How many times faster `timing` is than `base`, per item. A difference of the clocks widens the interval. */
gml_speedup gml_speedup_over(gml_timing base, gml_timing timing);
