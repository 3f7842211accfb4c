#include "timing/stopping.h"

#include "base/numbers.h"

#include <math.h>

#define LARGEST_BATCH 16

gml_stopping_rule gml_usual_stopping(uint32_t iterations) {
    /* From nine batches on, the interval leaves out the fastest and the slowest. */
    return (gml_stopping_rule){iterations,         GML_FEWEST_FOR_INTERVAL,    .most_rounds = 12,
                               .batch_ns = GML_MS, .wanted_half_width = 0.006, .budget_ns = 30 * GML_MS};
}

gml_stopping_rule gml_thorough_stopping(uint32_t iterations, double budget_ns) {
    return (gml_stopping_rule){iterations, .least_rounds = 12, .most_rounds = 60, .batch_ns = GML_MS,
                               .budget_ns = budget_ns};
}

size_t gml_next_batch_size(gml_stopping_rule rule, const gml_samples *samples, double first_run_ns,
                           double least_half_width) {
    size_t rounds = samples->batch_count;
    if (rule.iterations)
        return gml_ceil_div(rule.iterations - samples->count,
                            rounds < rule.least_rounds ? rule.least_rounds - rounds : 1);
    double run_ns = samples->count ? samples->run_ns : first_run_ns;
    size_t size = (size_t)fmax(1, fmin(rule.batch_ns / run_ns, LARGEST_BATCH));
    if (rounds < rule.least_rounds)
        return size;
    const gml_summary time = gml_typical_time(samples, 0);
    double narrowest = fmax(least_half_width, 1.5 * samples->timer_step_ns / time.median);
    bool is_precise =
        rule.wanted_half_width > 0 && gml_relative_half_width(time) <= fmax(rule.wanted_half_width, narrowest);
    bool is_spent = rounds >= rule.most_rounds || run_ns * (double)(samples->count + size) > rule.budget_ns;
    return is_precise || is_spent ? 0 : size;
}
