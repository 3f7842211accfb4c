/* An experiment's manifest entry, as a run and --list hold it. Each gives NULL if memory ran out; release the result
   with cJSON_Delete. */
#pragma once

#include "manifest/manifest.h"

/* As it was written, but for absolute paths. */
cJSON *gml_entry_json(const gml_experiment *experiment);

/* What the entry leaves to rules, so that no reader needs them: the names that it answers to, its baseline, and its
   charts, claims, portrait and mistakes with each value of a filter as a case's params would hold it. */
cJSON *gml_resolved_json(const gml_experiment *experiment);

/* The same with its default size, and the values that the axes of the entry, its sweeps and its variants then take. */
cJSON *gml_resolved_with_axes_json(const gml_experiment *experiment);
