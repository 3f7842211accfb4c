/* What a compiled kernel uses of the chip, read from its driver's statistics. Each driver has its own names and units,
   and reports only some of it. */
#pragma once

#include "case/point.h"

typedef enum gml_usage_kind {
    GML_REGISTERS,
    GML_SPILLS,
    GML_SCRATCH_BYTES, /* spills, and arrays that are indexed at run time */
    GML_SHARED_BYTES,
    GML_OCCUPANCY,
    GML_USAGE_KIND_COUNT
} gml_usage_kind;

typedef struct gml_reported {
    const char *meaning; /* what this driver counts, in words; NULL if it reports nothing */
    double value;
} gml_reported;

typedef struct gml_usage {
    gml_reported of[GML_USAGE_KIND_COUNT];
} gml_usage;

/* Knows the statistics of RADV, ANV, Turnip and NVIDIA's driver: see gml_kernel_statistics. */
gml_usage gml_read_usage(gml_params statistics);
/* False if the driver does not tell. NVIDIA's and Turnip cannot tell a spill from an array in private memory. */
static inline bool gml_usage_spills(gml_usage usage) { return usage.of[GML_SPILLS].value > 0; }
