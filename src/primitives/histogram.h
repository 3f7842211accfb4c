/* Counts the bytes of `count` words, at least 1, into `bins`: GML_HISTOGRAM_BINS words, which need not be cleared. */
#pragma once

#include "case/case.h"

#define GML_HISTOGRAM_BINS 256

void gml_append_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count);
/* The same with the variant's shader in place of histogram/tuned.comp. The case's axes reach it, and may shape the
 * tile. */
void gml_append_shaped_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count);
