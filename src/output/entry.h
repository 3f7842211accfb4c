/* An experiment's manifest entry, as a run holds it. */
#pragma once

#include "manifest/manifest.h"

/* NULL if memory ran out. Release with cJSON_Delete. */
cJSON *gml_entry_json(const gml_experiment *experiment);
