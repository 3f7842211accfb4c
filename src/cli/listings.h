/* --list and --device-info: text, or JSON where --output names a place for it. */
#pragma once

#include "gpu/gpu.h"
#include "manifest/plan.h"

/* `output` is a file, "-" or NULL. */
bool gml_list_experiments(const gml_manifest *manifest, const bool *chosen, const char *output, gml_error *error);
/* Prints the plan's experiments and the files that they read, as JSON. */
bool gml_list_inputs(const gml_plan *plan, const gml_manifest *manifest, gml_error *error);
bool gml_list_devices(gml_vulkan *vulkan, size_t default_index, const char *output, gml_error *error);
/* To a file, or to standard output for "-". Releases the document. */
bool gml_write_json(cJSON *document, const char *output, gml_error *error);
