/* The files and the checks that tuning adds to a session. */
#pragma once

#include "cli/destinations.h"
#include "cli/session.h"

/* Zero-initialise. */
typedef struct gml_tuning_files {
    cJSON *configurations, *earlier_run;
} gml_tuning_files;

/* Reads the files, holds the options against the plans, and sets the run's `tuning`. Add the inputs first. */
bool gml_start_tuning(gml_tuning_files *files, const gml_session_desc *desc, gml_destinations *destinations,
                      gml_run *run, gml_error *error);
void gml_tuning_files_free(gml_tuning_files *files);

/* Once the searches are prepared. */
void gml_tell_of_resuming(const gml_run *run, const char *run_file);
bool gml_has_unfinished_search(const gml_run *run);

/* Whether the best values can be written where the options say. Call it before measuring. */
bool gml_can_export_best(const gml_options *options, const gml_destinations *destinations, gml_runner *runner,
                         const gml_run *run, gml_error *error);
bool gml_export_best(const gml_options *options, const gml_destinations *destinations, const gml_runner *runner,
                     const gml_run *run, gml_error *error);
