#pragma once

#include "case/case.h"
#include "manifest/schema.h"

typedef struct gml_experiment {
    const cJSON *entry;
    const char *id, *track, *title;
    bool enabled;
    bool is_custom;
    bool has_size; /* a custom one has only if it uses size_bytes */
} gml_experiment;

typedef struct gml_manifest {
    gml_arena arena;
    cJSON *root;
    const char *path, *folder, *shader_dir;
    gml_experiment *experiments;
    size_t count;
} gml_manifest;

/* Free the manifest even after a failure. */
bool gml_manifest_load(gml_manifest *manifest, const char *path, const char *schema_path, gml_error *error);
void gml_manifest_free(gml_manifest *manifest);

/* Marks in `chosen`, which has an element for each experiment, those that an --experiment value names. */
bool gml_manifest_choose(const gml_manifest *manifest, const char *selector, bool *chosen, gml_error *error);

gml_describe_fn gml_variant_workload(const gml_experiment *experiment, const cJSON *variant);
/* NULL when the baseline is an axis's value, or there is none. */
const char *gml_baseline_variant(const gml_experiment *experiment);
