/* Shows a compilation: see docs/other-gpus.md. */
#pragma once

#include "run/compiling.h"

void gml_print_pipelines(const gml_compilation *compilation);
cJSON *gml_compilation_json(const gml_compilation *compilation);
/* FOLDER/<id>.spv for each pipeline that was built. */
bool gml_save_spirv(const gml_compilation *compilation, const char *folder, gml_error *error);
