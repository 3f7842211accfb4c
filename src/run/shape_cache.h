/* The shapes that were chosen by timing, kept in a file so that later runs take the same. last_cache.h keeps
   its figure here too.

   The file is `shapes.txt` in $GML_CACHE_DIR, or else in `gpu-memory-layout` under the user's cache folder. It is only
   a cache: a line that is damaged or lost costs one more search, and one that cannot be written lasts for this process.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GML_MOST_CACHED_SHAPES 1024

typedef struct gml_cached_shape {
    uint64_t key, shape;
} gml_cached_shape;

/* Zero-initialise. */
typedef struct gml_shape_cache {
    gml_cached_shape entries[GML_MOST_CACHED_SHAPES]; /* the oldest first */
    size_t count;
} gml_shape_cache;

/* 0 if it has none. */
uint64_t gml_shape_cache_find(gml_shape_cache *cache, uint64_t key);
void gml_shape_cache_add(gml_shape_cache *cache, gml_cached_shape entry);
