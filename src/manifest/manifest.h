#pragma once

#include "case/case.h"
#include "manifest/expression.h"
#include "manifest/schema.h"

typedef struct gml_variant {
    const cJSON *entry;
    const char *name;
    gml_describe_fn describe;
    const gml_expression *where, *slow;      /* may be NULL */
    const struct gml_custom_variant *custom; /* NULL for a built-in workload */
} gml_variant;

typedef struct gml_experiment {
    const cJSON *entry;
    const char *id, *track, *title;
    bool enabled;
    bool is_custom;
    bool is_tuned; /* it, or one of its variants */
    bool allows_stray_reads;
    bool has_size;               /* a custom one has only if it uses size_bytes */
    const gml_expression *where; /* may be NULL */
    gml_variant *variants;
    size_t variant_count;
    const gml_expression **expressions; /* all that its variants of the workload `custom` hold */
    size_t expression_count;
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
/* The same for JSON in memory, which it takes over, as if it had been read from `path`. Its errors name no file. */
bool gml_manifest_adopt(gml_manifest *manifest, cJSON *root, const char *path, const char *schema_path,
                        gml_error *error);
void gml_manifest_free(gml_manifest *manifest);

/* "06_aos_vs_soa" also answers to "aos_vs_soa", and to its number, as "06" or "6". NULL for an id without a number. */
const char *gml_id_after_number(const char *id);

/* Marks in `chosen`, which has an element for each experiment, those that an --experiment value names. */
bool gml_manifest_choose(const gml_manifest *manifest, const char *selector, bool *chosen, gml_error *error);

/* NULL when the baseline is an axis's value, or there is none. */
const char *gml_baseline_variant(const gml_experiment *experiment);
