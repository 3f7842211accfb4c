/* Decides how many samples a case takes in its next round. */
#pragma once

#include "timing/statistics.h"

typedef struct gml_stopping_rule {
    uint32_t iterations; /* exactly this many samples; 0 leaves it to the rest */
    uint32_t least_rounds, most_rounds;
    double batch_ns;          /* the time that a batch should fill */
    double wanted_half_width; /* rounds past the least are taken until the interval is this narrow (0: never), */
    double budget_ns;         /* or the case has had this much time */
} gml_stopping_rule;

/* Enough for an interval, and more where they narrow it cheaply. */
gml_stopping_rule gml_usual_stopping(uint32_t iterations);
/* As many rounds as fit the budget, for a verdict on a difference of a percent. */
gml_stopping_rule gml_thorough_stopping(uint32_t iterations, double budget_ns);

/* 0 once the case has enough. Before its first batch, `first_run_ns` stands for a sample's time. No round can narrow
 * its interval below `least_half_width`, or a step of the timer. */
size_t gml_next_batch_size(gml_stopping_rule rule, const gml_samples *samples, double first_run_ns,
                           double least_half_width);
