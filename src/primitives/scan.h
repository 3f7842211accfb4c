/* Exclusive prefix sums of 32-bit words, modulo 2^32. Each function allocates its own scratch. `in` and `out` hold at
   least `count` words, which is not 0, and must not overlap. */
#pragma once

#include "primitives/look_back.h"

/* The fastest scan that the device can run. Without subgroup operations it is reduce-then-scan. */
void gml_append_scan(gml_case *c, gml_slot in, gml_slot out, uint32_t count);
/* The same, but the case's axes may give the tile another shape. */
void gml_append_shaped_scan(gml_case *c, gml_slot in, gml_slot out, uint32_t count);

/* A scan in which no workgroup waits for another: the tiles' totals are scanned apart, level by level. */
typedef struct gml_scan_levels {
    const char *shader; /* scans one tile; see shaders/scan/tile.glsl */
    uint32_t per_thread;
    bool reduce_first; /* reads the input twice, instead of writing the output twice */
} gml_scan_levels;

void gml_append_scan_levels(gml_case *c, gml_slot in, gml_slot out, uint32_t count, gml_scan_levels how);
