/* Stable compaction: the words below a threshold, in their order. Each function allocates its own scratch. */
#pragma once

#include "primitives/look_back.h"

typedef struct gml_compact_desc {
    gml_slot in, out;    /* must not overlap; the rest of `out` is left as it was */
    gml_slot kept_count; /* one word, which need not be cleared */
    uint32_t count;      /* at least 1 */
    uint32_t below;
} gml_compact_desc;

/* The fastest compaction that the device can run. Without subgroup operations it is flag-scan-scatter. */
void gml_append_compact(gml_case *c, const gml_compact_desc *desc);
/* The same, but the case's axes may give the tile another shape. */
void gml_append_shaped_compact(gml_case *c, const gml_compact_desc *desc);

void gml_append_flag_scan_scatter(gml_case *c, const gml_compact_desc *desc);
