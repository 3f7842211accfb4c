#include "measure/statistics.h"

#include "base/arena.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share) {
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    return below + 1 < count ? sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below])
                             : sorted[below];
}

/* The largest rank k for which fewer than k samples fall below the true median with probability 2.5% at most. */
static size_t interval_rank(size_t count) {
    double n = (double)count;
    double tail = 0;
    size_t rank = 0;
    for (;; rank++) {
        double k = (double)rank;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * log(2));
        if (tail > 0.025)
            return rank;
    }
}

gml_summary gml_summarise(const double *samples, size_t count, double timer_step) {
    double *sorted = memcpy(gml_allocate(count, sizeof *sorted), samples, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    gml_summary summary = {.median = quantile(sorted, count, 0.5), .p95 = quantile(sorted, count, 0.95)};
    size_t rank = interval_rank(count);
    if (rank > 0) {
        double margin = fmax(0, timer_step - (sorted[count - rank] - sorted[rank - 1])) / 2;
        summary.ci95 = (gml_interval){true, sorted[rank - 1] - margin, sorted[count - rank] + margin};
    }
    free(sorted);
    return summary;
}

double gml_relative_half_width(gml_summary summary) {
    return summary.ci95.known ? (summary.ci95.high - summary.ci95.low) / 2 / summary.median : 0;
}

gml_speedup gml_speedup_over(gml_timing base, gml_timing timing) {
    double per_item = base.items > 0 && timing.items > 0 ? timing.items / base.items : 1;
    gml_speedup speedup = {.ratio = per_item * base.time.median / timing.time.median};
    if (base.time.ci95.known && timing.time.ci95.known) {
        double drift = base.canary_ns > 0 && timing.canary_ns > 0
                           ? fmax(base.canary_ns, timing.canary_ns) / fmin(base.canary_ns, timing.canary_ns)
                           : 1;
        speedup.ci95 = (gml_interval){true, per_item * base.time.ci95.low / timing.time.ci95.high / drift,
                                      per_item * base.time.ci95.high / timing.time.ci95.low * drift};
    }
    return speedup;
}
