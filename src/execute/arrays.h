/* Computes arrays from their recipes. Only those that must exist whole are stored; the rest are streamed. */
#pragma once

#include "case/array.h"

/* Zero-initialise. */
typedef struct gml_arrays {
    struct gml_stored_array *stored;
    size_t count;
    uint64_t bytes, clock, trimmed_at;
} gml_arrays;

/* Forgets the least recently used. What the other calls returned is valid until then. */
void gml_arrays_trim(gml_arrays *arrays, uint64_t max_bytes);
/* Forgets those that have not been used since the last call. */
void gml_arrays_trim_unused(gml_arrays *arrays);

/* NULL unless the whole array is stored. */
const void *gml_arrays_find(gml_arrays *arrays, uint64_t key);
/* Takes over `data`, from gml_os_allocate_large, as the content with this key. */
void gml_arrays_store(gml_arrays *arrays, uint64_t key, void *data, uint64_t bytes);
void gml_arrays_forget(gml_arrays *arrays, uint64_t key);

bool gml_arrays_gather(gml_arrays *arrays, gml_bytes args, const gml_array *const from[GML_MAX_SOURCES],
                       gml_ingredients *in, gml_error *error);

typedef struct gml_array_reader {
    const gml_array *array;
    gml_ingredients in;
    const char *stored;
} gml_array_reader;

bool gml_arrays_open(gml_arrays *arrays, const gml_array *array, gml_array_reader *reader, gml_error *error);
/* Some elements, computed into `room` unless they are stored. Thread-safe. */
const void *gml_array_read(const gml_array_reader *reader, size_t first, size_t count, void *room);
/* Writes some elements to `out`, on all threads. */
void gml_array_write(const gml_array_reader *reader, size_t first, size_t count, void *out);
