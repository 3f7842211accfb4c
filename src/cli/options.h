#pragma once

#include "run/against.h"

#define GML_DEVICE_DEFAULT UINT32_MAX

#define GML_MANIFEST_SCHEMA "config/manifest.schema.json"

/* An option that stands for a manifest's key: see settings.h. */
typedef struct gml_setting_option {
    const char *option, *value;
} gml_setting_option;

typedef struct gml_options {
    gml_arena arena;
    gml_request request;
    const char *shader, *write_manifest;
    gml_setting_option *settings;
    size_t setting_count;
    bool watch;
    uint32_t iterations, warmup;
    uint32_t submission_limit_ms;                                 /* GML_DEVICE_DEFAULT unless given */
    const char *device, *queue, *clock_guard, *manifest, *output; /* NULL: the default */
    const char *save_dir, *against, *format;
    const char *explain_for;
    const gml_target *target; /* that it names */
    bool explain, allow_stray_reads;
    gml_against_desc gate;
    double budget_s;
    gml_share share;
    const char *configurations, *best_json, *best_header;
    const char *spirv_dir;
    bool compile_only;
    bool verify_only, worker, list_inputs, validation, profile, verbose, progress_json, list, device_info, version,
        help;
} gml_options;

/* Free the arena even after a failure. */
bool gml_options_parse(gml_options *options, int argc, char **argv, gml_error *error);
void gml_options_print_help(void);
