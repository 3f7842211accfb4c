/* What --list and --device-info print. */
#pragma once

#include "case/device.h"
#include "manifest/manifest.h"

void gml_print_experiments(const gml_manifest *manifest, const bool *chosen);
void gml_print_device(const gml_device *device, size_t index, bool is_default);

/* The same as JSON, for programs. Each gives NULL if memory ran out; release the result with cJSON_Delete. */
cJSON *gml_experiments_json(const gml_manifest *manifest, const bool *chosen);
cJSON *gml_listed_device_json(const gml_device *device, size_t index, bool is_default);
