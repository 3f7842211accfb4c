/* The outputs of each problem's best case, in one file for another process to map. */
#pragma once

#include "run/run.h"

#include <cjson/cJSON.h>

/* Replaces the file's content. Adds an entry to `index` for each best case, in the order of the run's problems: its
   identity, and the name, type, shape and offset of each of its fields. A run without times has its first right case.
 */
bool gml_write_best_outputs(gml_runner *runner, const gml_run *run, const char *path, cJSON *index, gml_error *error);
