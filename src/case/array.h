/* An array is a recipe for host data: an input, an expected output, or something that those are made from. It is
   computed only when needed, and equal recipes share one result across cases. */
#pragma once

#include "base/arena.h"
#include "case/scalar.h"

#include <stdint.h>

#define GML_MAX_SOURCES 32
#define GML_MAX_ELEMENT_BYTES 4096

/* Bytes that the callee copies. A struct passed this way has no padding and no pointer, since it becomes a key. */
typedef struct gml_bytes {
    const void *data;
    size_t size;
} gml_bytes;
#define GML_BYTES(value)                                                                                               \
    { &(value), sizeof(value) }

/* Everything that a CPU function may depend on. */
typedef struct gml_ingredients {
    const void *args;
    const void *from[GML_MAX_SOURCES]; /* whole arrays */
    size_t from_count[GML_MAX_SOURCES];
    gml_error *error; /* empty; a function that makes a `whole` array sets it to fail, as on reading a file */
} gml_ingredients;

/* Writes elements [first, first + count) to out[0, count). Called on several threads at once, unless `whole`. */
typedef void (*gml_make_fn)(const gml_ingredients *in, size_t first, size_t count, void *out);

typedef struct gml_array gml_array;

typedef struct gml_array_desc {
    size_t count;
    gml_type type;
    uint32_t width; /* scalars to an element; 0 means 1 */
    gml_make_fn make;
    bool whole; /* `make` needs one call for the whole array, as a sort does; it may use gml_parallel_for */
    gml_bytes args;
    const gml_array *from[GML_MAX_SOURCES];
} gml_array_desc;

struct gml_array {
    gml_array_desc desc;
    size_t element_bytes;
    uint64_t key;
};

/* The arguments of gml_make_random, the one recipe that the device can follow by itself. */
typedef struct gml_random_args {
    uint32_t seed, kind;
} gml_random_args;
void gml_make_random(const gml_ingredients *in, size_t first, size_t count, void *out);

static inline bool gml_is_generated(const gml_array *array) { return array->desc.make == gml_make_random; }

const gml_array *gml_array_create(gml_arena *arena, const gml_array_desc *desc);
/* The identity of a function applied to arguments and arrays. */
uint64_t gml_recipe_key(gml_bytes function, gml_bytes args, const gml_array *const from[GML_MAX_SOURCES]);

static inline uint64_t gml_array_bytes(const gml_array *array) {
    return (uint64_t)array->desc.count * array->element_bytes;
}
