/* Private to the comparer: one field of an output, read a chunk at a time. */
#pragma once

#include "base/parallel.h"
#include "verify/compare.h"
#include "verify/compare/values.h"

#define GML_FEW_RECORDS 32768 /* waking threads would take longer than reading them */

static inline void gml_for_records(size_t count, gml_block_fn run, void *context) {
    if (count <= GML_FEW_RECORDS)
        run(context, 0, count);
    else
        gml_parallel_for(count, GML_MIB, run, context);
}

typedef struct gml_field {
    const gml_field_layout *layout;
    const char *part, *second_run;
    uint64_t count;
    uint32_t ignored; /* a bit for each component */
    const char *name;
} gml_field;

typedef struct gml_chunk {
    uint64_t words[GML_CHUNK];
} gml_chunk;

gml_field gml_field_of(const gml_output_rules *rules, const gml_records *records, uint32_t field);

static inline uint32_t gml_checked_components(const gml_field *field) {
    return ((1U << field->layout->components) - 1) & ~field->ignored;
}

/* How many of the elements [first, end) go into the next chunk. */
static inline size_t gml_chunk_length(const gml_field *field, size_t first, size_t end) {
    return GML_MIN(GML_CHUNK / field->layout->components, end - first);
}

/* A chunk's scalars without padding, and 0 for those that are ignored: in `room`, or where they are. */
const void *gml_field_read(const gml_field *field, size_t first, size_t count, gml_chunk *room);
/* Says of each scalar of a chunk whether it is unwritten. If none is, gives false and may leave `unwritten` alone. */
bool gml_field_unwritten(const gml_field *field, size_t first, size_t count, bool unwritten[GML_CHUNK]);
/* The bits that a scalar held before the run. */
uint64_t gml_field_poison(const gml_field *field, uint32_t poison, uint64_t index, uint32_t component);
/* "z[7].y", from a position in scalars. */
gml_label gml_field_subscript(const gml_field *field, uint64_t position);

/* The rules for one component. Floors take a pass over the reference, so they are added only when needed. */
gml_bound gml_bound_of(const gml_field_rules *rules, gml_type type);
bool gml_has_floors(const gml_field_rules *rules, gml_type type);
void gml_add_floors(const gml_field_rules *rules, const gml_field *want, gml_bound bounds[4]);

/* What would let a field pass whose values differ by up to `largest_error`, in the components `differing`. */
void gml_append_advice(const gml_field *field, double largest_error, uint32_t differing, gml_error *error);

bool gml_unordered_match(const gml_output_rules *rules, const gml_records *got, const gml_records *want, bool from_user,
                         double *largest_error, gml_error *error);
