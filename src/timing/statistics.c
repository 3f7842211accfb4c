#include "timing/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two builds of one shader can differ by this much in every round, by where their code lies. */
#define LEAST_RATIO_SHARE 0.0025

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

gml_summary gml_summarise(const double *values, size_t count) {
    double *sorted = memcpy(gml_allocate(count, sizeof *sorted), values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    gml_summary summary = {.median = quantile(sorted, count, 0.5), .p95 = quantile(sorted, count, 0.95)};
    size_t rank = interval_rank(count);
    if (rank > 0)
        summary.ci95 = (gml_interval){true, sorted[rank - 1], sorted[count - rank]};
    free(sorted);
    return summary;
}

double gml_relative_half_width(gml_summary summary) {
    return summary.ci95.known ? (summary.ci95.high - summary.ci95.low) / 2 / summary.median : 0;
}

void gml_samples_add(gml_samples *samples, uint32_t round, const double *ns, size_t count) {
    for (size_t i = 0; i < count; i++)
        *GML_APPEND(&samples->arena, samples->ns, samples->count) = ns[i];
    *GML_APPEND(&samples->arena, samples->batches, samples->batch_count) =
        (gml_batch){round, (uint32_t)count, gml_summarise(ns, count).median};
}

void gml_samples_clear(gml_samples *samples) {
    gml_arena_free(&samples->arena);
    *samples = (gml_samples){.host_timer = samples->host_timer};
}

static void cover(gml_interval *interval, double low, double high) {
    interval->low = fmin(interval->low, low);
    interval->high = fmax(interval->high, high);
}

static void reach(gml_interval *interval, double middle, double share) {
    cover(interval, middle * fmax(1 - share, 0.5), middle * (1 + share));
}

gml_summary gml_typical_time(const gml_samples *samples, double least_share) {
    gml_summary time = gml_summarise(samples->ns, samples->count);
    double *medians = gml_allocate(samples->batch_count, sizeof *medians);
    for (size_t i = 0; i < samples->batch_count; i++)
        medians[i] = samples->batches[i].median_ns;
    gml_interval between = gml_summarise(medians, samples->batch_count).ci95;
    free(medians);
    time.ci95.known = between.known; /* samples of one batch are too much alike to give one */
    cover(&time.ci95, between.low, between.high);
    reach(&time.ci95, time.median, fmax(least_share, samples->timer_step_ns / time.median));
    return time;
}

static gml_speedup speedup_within_rounds(const gml_samples *base, const gml_samples *own) {
    double *ratios = gml_allocate(own->batch_count, sizeof *ratios);
    size_t count = 0;
    for (size_t i = 0, j = 0; i < own->batch_count; i++) {
        while (j < base->batch_count && base->batches[j].round < own->batches[i].round)
            j++;
        if (j < base->batch_count && base->batches[j].round == own->batches[i].round)
            ratios[count++] = base->batches[j].median_ns / own->batches[i].median_ns;
    }
    gml_summary summary = count ? gml_summarise(ratios, count) : (gml_summary){0};
    free(ratios);
    return (gml_speedup){summary.median, summary.ci95, count};
}

static gml_speedup speedup_of_times(gml_timing base, gml_timing timing) {
    double a = base.samples->clocks.canary_ns;
    double b = timing.samples->clocks.canary_ns;
    double drift = a > 0 && b > 0 ? fmax(a, b) / fmin(a, b) : 1;
    gml_speedup speedup = {.ratio = base.time.median / timing.time.median};
    if (base.time.ci95.known && timing.time.ci95.known)
        speedup.ci95 = (gml_interval){true, base.time.ci95.low / timing.time.ci95.high / drift,
                                      base.time.ci95.high / timing.time.ci95.low * drift};
    return speedup;
}

gml_speedup gml_speedup_over(gml_timing base, gml_timing timing) {
    gml_speedup speedup = speedup_within_rounds(base.samples, timing.samples);
    if (!speedup.ci95.known)
        speedup = speedup_of_times(base, timing);
    double timer_steps =
        base.samples->timer_step_ns / base.time.median + timing.samples->timer_step_ns / timing.time.median;
    reach(&speedup.ci95, speedup.ratio, fmax(LEAST_RATIO_SHARE, timer_steps));
    double per_item = base.items > 0 && timing.items > 0 ? timing.items / base.items : 1;
    speedup.ratio *= per_item;
    speedup.ci95.low *= per_item;
    speedup.ci95.high *= per_item;
    return speedup;
}
