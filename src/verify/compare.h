/* The comparer: decides on the host whether an output is right. docs/checks.md states its rules for users.

   Describe an output as gml_records. Call gml_records_are_sound on every output, and then gml_records_match on those
   that have a reference, whose layout may differ. Both use all threads. A failure's message names the key of the
   manifest that would allow it. */
#pragma once

#include "base/error.h"
#include "case/records.h"

/* An output on the host, in any layout. */
typedef struct gml_records {
    const gml_record_layout *layout;
    const void *parts[GML_MAX_FIELDS];
    uint64_t count; /* of the records that count (valid_up_to already applied) */
    /* The same parts after a run that started from GML_SECOND_POISON. NULL where the part has an init, or where both
       runs gave the same bits, so that nothing is unwritten. */
    const void *second_run[GML_MAX_FIELDS];
} gml_records;

/* Checks what needs no reference: unwritten elements, and NaN unless `has_expect`, where gml_records_match decides. */
bool gml_records_are_sound(const gml_output_rules *rules, const gml_records *got, bool has_expect, gml_error *error);

/* `from_user`: `want` is the user's own expect, whose NaNs match NaNs. Otherwise it is another case's output, which
   under `partial` needs its second run too. `*largest_error` becomes the largest absolute error, on a pass too. */
bool gml_records_match(const gml_output_rules *rules, const gml_records *got, const gml_records *want, bool from_user,
                       double *largest_error, gml_error *error);

/* For built-in cases, on the calling thread: `count` scalars, of which floats pass if |got - want| <= tolerance *
   max(1, |want|). A tolerance of 0 compares bits. Gives the index of the first that fails, or `count`, and raises
   `*largest_error`. */
size_t gml_first_mismatch(gml_type type, double tolerance, const void *got, const void *want, size_t count,
                          double *largest_error);

/* A field's first `count` elements without padding, or NULL if memory is short. Release with free(). */
void *gml_records_unpack(const gml_records *records, uint32_t field);
void gml_records_unpack_into(const gml_records *records, uint32_t field, void *values);
