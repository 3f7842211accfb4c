/* Counts the bytes of `count` words, at least 1, into `bins`: GML_HISTOGRAM_BINS words, which need not be cleared. */
#pragma once

#include "case/case.h"

#define GML_HISTOGRAM_BINS 256

typedef struct gml_histogram_tile {
    uint32_t workgroup, per_thread; /* it holds their product */
    bool variant_shader; /* runs the variant's shader, with the case's macros, in place of histogram/tuned.comp */
} gml_histogram_tile;

void gml_append_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count, gml_histogram_tile shape);
/* The fastest tile for the device. */
gml_histogram_tile gml_histogram_shape(const gml_device *device);
