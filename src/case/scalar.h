/* The scalar types, and single values of them. */
#pragma once

#include "base/text.h"

typedef enum gml_type {
    GML_U32,
    GML_I32,
    GML_F32,
    GML_U8,
    GML_U16,
    GML_U64,
    GML_F16,
    GML_F64,
    GML_I8,
    GML_I16,
    GML_I64,
    GML_TYPE_COUNT
} gml_type;

size_t gml_type_bytes(gml_type type);
char gml_type_kind(gml_type type);      /* 'u', 'i' or 'f' */
gml_label gml_type_name(gml_type type); /* "f32" */
/* GML_TYPE_COUNT if there is none. */
gml_type gml_type_of(char kind, size_t bytes);

/* The address need not be aligned. */
double gml_scalar_read(gml_type type, const void *from);
/* An integer is floored and wraps; a 16-bit float is rounded toward zero. */
void gml_scalar_write(gml_type type, double value, void *to);
/* Whether the value is one of the type's, apart from a float's rounding. */
bool gml_scalar_fits(gml_type type, double value);
/* Whether it holds poison. Bytes and halves never count, since real ones often look like it. */
bool gml_scalar_is_unwritten(gml_type type, const void *at);
gml_label gml_scalar_label(gml_type type, const void *at);

/* Every word of an output or of scratch before a run. It is a NaN as f16, f32 and f64. */
#define GML_POISON 0x7ffb7ffdU
/* The same before a second run. It differs in every byte, so a byte that holds each in turn was not written. */
#define GML_SECOND_POISON 0xfffafffcU
