/* Private to this folder: the cells of a case's row, which tables and rankings share. */
#pragma once

#include "output/grid.h"
#include "run/run.h"

const char *gml_axis_heading(const char *name);
void gml_set_axis(gml_grid *grid, size_t row, const gml_param *axis);
/* Its check, times and rates. */
void gml_set_measurements(gml_grid *grid, size_t row, const gml_result *result, const gml_ceilings *ceilings);
/* Each after a space, unless the text is empty. */
void gml_append_flags(gml_text *text, const gml_result *result, const gml_ceilings *ceilings);
