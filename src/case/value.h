/* A word or a number, as a manifest gives it or an expression works it out. Whole numbers stay exact far past 64 bits,
   as the sum of two doubles. */
#pragma once

#include "case/scalar.h"

/* From here on, a double cannot hold every whole number. */
#define GML_EXACT_DOUBLES 9007199254740992.0

typedef struct gml_value {
    const char *text; /* NULL for a number */
    double number;
    double rest;  /* what `number` lacks of a large whole number */
    bool rounded; /* it is or was large, and lost digits, so it serves as no integer */
    bool is_real; /* written as a float, as 2.0 is */
} gml_value;

/* Whether its double is all there is to a number. */
static inline bool gml_value_is_small(gml_value value) {
    return value.number < GML_EXACT_DOUBLES && value.number > -GML_EXACT_DOUBLES && !value.rounded;
}

/* Reads the decimal or hexadecimal number that `text` starts with. Gives what follows it. */
const char *gml_value_scan(const char *text, gml_value *value);
/* A whole string as one finite decimal number. */
bool gml_value_parse(const char *text, gml_value *value);
/* A word such as "0xFF" as its number; any other value as it is. */
gml_value gml_value_numeric(gml_value value);

bool gml_value_equals(gml_value a, gml_value b);
/* These take numbers. */
bool gml_value_is_less(gml_value a, gml_value b);
gml_value gml_value_negate(gml_value a);
gml_value gml_value_add(gml_value a, gml_value b);
gml_value gml_value_multiply(gml_value a, gml_value b);
/* These take a divisor other than 0. The remainder has the sign of `a`. */
gml_value gml_value_divide(gml_value a, gml_value b);
gml_value gml_value_ceil_divide(gml_value a, gml_value b);
gml_value gml_value_remainder(gml_value a, gml_value b);

/* Without its sign. False unless it is exactly a whole number below 2^64. */
bool gml_value_magnitude(gml_value value, uint64_t *magnitude);
/* Writes a number as a type: an integer exactly, a float to the nearest. The error continues "the type ...". */
bool gml_value_store(gml_value value, gml_type type, void *to, gml_error *error);

/* A number's label reads back as the same number. */
gml_label gml_value_label(gml_value value);
/* The same, but a float keeps its decimal point. */
gml_label gml_value_literal(gml_value value);
