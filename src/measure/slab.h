/* Where a buffer lies decides which cache slices and memory banks it meets, and so moves a time by a few percent, or by
   a third at the edge of a cache. Each case's buffers are therefore cut, in order, from the start of one allocation:
   their places depend on the case alone, not on what ran before it. */
#pragma once

#include "gpu/gpu.h"

typedef struct gml_slab {
    gml_buffer *whole; /* NULL while there is none */
    uint64_t bytes, used_bytes;
    gml_arena arena;
    gml_buffer **parts;
    size_t part_count;
} gml_slab;

/* Before a case whose buffers take `case_bytes`. Where memory is too short for both, the case goes without a slab. */
void gml_slab_prepare(gml_slab *slab, gml_gpu *gpu, uint64_t case_bytes);
bool gml_slab_has_room(const gml_slab *slab, uint64_t bytes);
/* A device-local buffer that lives until gml_slab_clear. */
gml_buffer *gml_slab_cut(gml_slab *slab, uint64_t bytes, gml_error *error);
void gml_slab_clear(gml_slab *slab);
void gml_slab_destroy(gml_slab *slab);
