/* The traffic model: memory moves whole aligned units, however little of each a kernel wants. */
#pragma once

#include "case/case.h"

/* The smaller of the two usual sizes of a page of device memory, so it lies within one of either. */
#define GML_PAGE_BYTES (64 * GML_KIB)

/* `count` runs of `run_bytes`, each `period_bytes` after the last, the first at `offset_bytes`. */
typedef struct gml_access_pattern {
    uint64_t count, run_bytes, period_bytes, offset_bytes;
} gml_access_pattern;

/* The bytes moved to touch the pattern once. */
uint64_t gml_traffic_bytes(gml_access_pattern pattern, uint64_t unit_bytes);

/* Sets the metrics traffic_32_bytes and traffic_64_bytes, for a pattern that is moved `times` times. */
void gml_model_traffic(gml_case *c, gml_access_pattern pattern, uint32_t times);
