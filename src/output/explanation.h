/* A case's explanation and what its bounds check noted, for the run and for the terminal. */
#pragma once

#include "run/run.h"

#include <cjson/cJSON.h>

cJSON *gml_explanation_json(const gml_result *result);
void gml_add_bounds_json(cJSON *object, const gml_result *result);
void gml_print_bounds_notes(const gml_run_experiment *experiment);
/* For each of its cases that has one. */
void gml_print_explanations(const gml_run *run, const gml_run_experiment *experiment);
