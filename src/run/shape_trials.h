/* Private to fitting.c: one tuned kernel of one case, described with each of its candidates, and the race among them.
 */
#pragma once

#include "run/runner.h"

typedef struct gml_shape_trials {
    gml_runner *runner;
    gml_planned_case planned;
    size_t index; /* among the case's choices */
    gml_open_choice choice;
} gml_shape_trials;

/* The case with one candidate. It points into this struct, which must stay in place until gml_trial_end. */
typedef struct gml_trial {
    gml_point point;
    gml_case *c;
    gml_bound *bound;
    double ns;
} gml_trial;

void gml_trial_describe(gml_trial *trial, const gml_shape_trials *trials, uint32_t candidate);
void gml_trial_end(gml_trial *trial);

/* Verifies and times the candidates in `entrants`, a set of bits, and replaces `winner`, which is one of them, by one
   that is clearly faster. False if the race says nothing, since `winner` did not pass, no other was tried, or the run
   was stopped. */
bool gml_race_shapes(gml_shape_trials trials, uint32_t entrants, double budget_ns, uint32_t *winner);
