#pragma once

#include "case/point.h"

/* Evaluates, in doubles, an expression over a point's axes and constants: + - * / %, comparisons, && || !, 'text',
   and ceil_div, min, max, pow and log2. Comparisons give 0 or 1. */
bool gml_evaluate(const char *expression, const gml_point *point, double *result, gml_error *error);
