/* Small allocations. They come zeroed and never fail: the process ends with a message instead. Data whose size the
   user picks comes from gml_os_allocate_large, which can fail. */
#pragma once

#include "base/error.h"

#include <stddef.h>

void *gml_allocate(size_t count, size_t size); /* release with free() */
void *gml_reallocate(void *memory, size_t bytes);

/* Owns what is allocated from it until gml_arena_free. Zero-initialise. Not thread-safe. */
typedef struct gml_arena {
    struct gml_arena_block *newest;
} gml_arena;

void *gml_arena_allocate(gml_arena *arena, size_t count, size_t size);
void *gml_arena_copy(gml_arena *arena, const void *data, size_t bytes);
char *gml_arena_format(gml_arena *arena, const char *format, ...) GML_PRINTF(2);
void gml_arena_free(gml_arena *arena);

/* Appends a zeroed element to a list that lives in the arena, and gives its address. The list may move. */
#define GML_APPEND(arena, list, count) ((list) = gml_arena_grow(arena, list, count, sizeof *(list)), &(list)[(count)++])
void *gml_arena_grow(gml_arena *arena, void *list, size_t count, size_t size);
