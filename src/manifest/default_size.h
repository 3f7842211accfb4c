/* The size at which an experiment runs unless the request gives one. */
#pragma once

#include "manifest/plan.h"

/* As the manifest states it. */
bool gml_experiment_size(const cJSON *entry, bool quick, uint64_t *size, gml_error *error);
/* Below which a small cache does not shrink it; 0 if the manifest states none. */
bool gml_least_size(const cJSON *entry, uint64_t *size, gml_error *error);
/* Fitted to the device. */
uint64_t gml_default_size(const gml_experiment *experiment, bool quick, gml_plan_limits limits);
