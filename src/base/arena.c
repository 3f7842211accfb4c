#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gml_arena_block {
    struct gml_arena_block *older;
    double data[];
};

static void *or_exit(void *memory) {
    if (!memory) {
        fprintf(stderr, "error: out of host memory\n");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *gml_allocate(size_t count, size_t size) { return or_exit(calloc(count ? count : 1, size)); }

void *gml_reallocate(void *memory, size_t bytes) { return or_exit(realloc(memory, bytes)); }

void *gml_arena_allocate(gml_arena *arena, size_t count, size_t size) {
    struct gml_arena_block *block = gml_allocate(1, sizeof *block + count * size);
    block->older = arena->newest;
    arena->newest = block;
    return block->data;
}

void *gml_arena_copy(gml_arena *arena, const void *data, size_t bytes) {
    return bytes ? memcpy(gml_arena_allocate(arena, 1, bytes), data, bytes) : NULL;
}

char *gml_arena_format(gml_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = gml_arena_allocate(arena, 1, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *gml_arena_grow(gml_arena *arena, void *list, size_t count, size_t size) {
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return list;
    void *grown = gml_arena_allocate(arena, count ? 2 * count : 1, size);
    return count ? memcpy(grown, list, count * size) : grown;
}

void gml_arena_free(gml_arena *arena) {
    while (arena->newest) {
        struct gml_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
