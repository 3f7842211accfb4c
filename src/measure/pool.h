/* Keeps buffers, and the inputs in them, from one case to the next. */
#pragma once

#include "gpu/gpu.h"

typedef struct gml_pool {
    gml_gpu *gpu;
    struct gml_pooled_buffer *buffers;
    size_t count;
    uint64_t clock, largest_case_bytes, reserved_bytes;
} gml_pool;

/* Before a case whose buffers take `case_bytes`, with `reserved_bytes` of the device in other hands. */
void gml_pool_prepare(gml_pool *pool, uint64_t case_bytes, uint64_t reserved_bytes);
/* Lends a buffer until gml_pool_release. With a `content` key other than 0, `*filled` tells whether it holds that
   content already; if not, the caller puts it there. */
gml_buffer *gml_pool_lend(gml_pool *pool, uint64_t bytes, gml_placement placement, uint64_t content, bool *filled,
                          gml_error *error);
/* Takes all buffers back. After a failure, what they hold is not trusted. */
void gml_pool_release(gml_pool *pool, bool trust_contents);
void gml_pool_destroy(gml_pool *pool);
