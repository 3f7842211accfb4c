/* Keeps buffers, and the inputs in them, from one case to the next. */
#pragma once

#include "gpu/gpu.h"

#define GML_SMALL_BUFFERS 16

typedef struct gml_pool {
    gml_gpu *gpu;
    /* What a contended counter costs depends by a few percent on the cache slice that its address falls in. These are
       allocated first and lent in order, so that a case has the same ones whatever ran before it. */
    gml_buffer *small[GML_SMALL_BUFFERS];
    size_t small_lent;
    struct gml_pooled_buffer *buffers;
    size_t count;
    uint64_t clock, lent_bytes, most_lent_bytes;
} gml_pool;

/* Destroy it even after a failure. */
bool gml_pool_create(gml_pool *pool, gml_gpu *gpu, gml_error *error);
/* Lends a buffer until gml_pool_release. With a `content` key other than 0, `*filled` tells whether it holds that
   content already; if not, the caller puts it there. */
gml_buffer *gml_pool_lend(gml_pool *pool, uint64_t bytes, gml_placement placement, uint64_t content, bool *filled,
                          gml_error *error);
/* Takes all buffers back. After a failure, what they hold is not trusted. */
void gml_pool_release(gml_pool *pool, bool trust_contents);
void gml_pool_destroy(gml_pool *pool);
