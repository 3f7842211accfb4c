#pragma once

#include "measure/arrays.h"

/* Compares elements [first, first + count) with the expected ones, on all threads. The error names the first that
   differs. A tolerance of 0 compares bits. */
bool gml_compare(const gml_array_reader *expected, double tolerance, size_t first, size_t count, const void *elements,
                 gml_error *error);
