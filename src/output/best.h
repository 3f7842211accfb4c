/* What tuning found: in a run's JSON, as exports, and as rankings for the terminal. */
#pragma once

#include "run/run.h"

/* Adds the keys "best" and "tuning". */
void gml_add_best_json(cJSON *root, const gml_run *run);

bool gml_has_tuned_best(const gml_run *run);
/* Both give NULL if memory ran out. Release with free(). */
char *gml_best_to_json(const gml_run *run);
char *gml_best_to_header(const gml_run *run);

void gml_print_rankings(const gml_run_experiment *experiment, const gml_ceilings *ceilings);
