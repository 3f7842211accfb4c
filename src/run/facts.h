/* Notes in a result how its case runs. */
#pragma once

#include "run/result.h"

/* What even a case that cannot run has. */
void gml_note_case(gml_result *result, const gml_case *c);
void gml_note_dispatches(gml_result *result, const gml_bound *bound);
/* From its samples so far. */
void gml_note_time(gml_result *result, const gml_case *c);
