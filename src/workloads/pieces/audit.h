/* A second opinion on an output whose expected array comes from a fast algorithm. */
#pragma once

#include "case/case.h"

/* Compares `output` with `brute_force`, a range recipe for the same bits that is too slow to follow in full: all of
   it at test sizes, else 256 seeded elements. `cost` is about how many tests one element takes. */
void gml_audit(gml_case *c, gml_slot output, const gml_array_desc *brute_force, uint64_t cost);
