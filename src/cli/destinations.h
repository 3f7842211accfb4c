/* The files that a run writes, none of which may be one that it reads. */
#pragma once

#include "output/output.h"

/* Set the first two, and zero the rest. */
typedef struct gml_destinations {
    const char *run_file; /* a file, "-" or NULL */
    const char *outputs_folder;
    gml_arena arena;
    gml_texts inputs; /* apart from shaders, which the runner knows */
    gml_json_cache cache;
    bool run_is_unsaved;
    gml_error outputs_error; /* the first */
} gml_destinations;

/* The files that a plan names. Some may depend on the device, which may be NULL. */
void gml_add_inputs(gml_destinations *destinations, const gml_plan *plan, const gml_manifest *manifest,
                    const gml_device *device);
void gml_destinations_free(gml_destinations *destinations);

bool gml_prints_json(const gml_destinations *destinations);
bool gml_run_file_exists(const gml_destinations *destinations);
bool gml_holds_a_run(const char *path);
bool gml_holds_an_incomplete_run(const char *path);
/* Of the shaders, it knows those that the runner has compiled, if there is one. */
bool gml_is_no_input(const gml_destinations *destinations, const gml_runner *runner, const char *path,
                     gml_error *error);

/* A stream gets only the last. */
bool gml_save_run(gml_destinations *destinations, const gml_run *run, const gml_run_header *header, bool last,
                  gml_error *error);
void gml_save_outputs(gml_destinations *destinations, const gml_runner *runner, const gml_result *result,
                      const gml_user_output *output, const gml_records *records);
