/* The options that stand for keys of a manifest, such as --push and --tune. */
#pragma once

#include "cli/options.h"

/* Where they go: see gml_inference_desc for the last three. The caller creates the first two, and releases all. */
typedef struct gml_settings {
    cJSON *experiment, *keys, *uniforms, *count;
    const char *folder; /* the manifest's, to which paths are made relative */
} gml_settings;

bool gml_read_settings(gml_options *options, gml_settings *settings, gml_error *error);
/* Writes --tune into a manifest that has not been checked yet. It replaces a name's values wherever they stand. */
bool gml_tune_manifest(gml_options *options, cJSON *manifest, gml_error *error);
