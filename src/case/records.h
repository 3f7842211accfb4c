/* A user's data as records: where each field lies, and by which rules an output is judged. */
#pragma once

#include "case/array.h"
#include "case/format.h"

#define GML_MAX_FIELDS 30

/* Where a field's elements lie: at offset + i / block * block_stride + i % block * stride, in one of the parts. */
typedef struct gml_field_layout {
    uint64_t offset, stride, block, block_stride;
    uint32_t part, type, components;
    uint32_t packing; /* a gml_packing; `type` and `components` are those of the unpacked element */
} gml_field_layout;

/* A plain buffer or an image is a record of one field. A part is one buffer. */
typedef struct gml_record_layout {
    uint64_t count;
    uint32_t field_count, part_count;
    gml_field_layout fields[GML_MAX_FIELDS];
} gml_record_layout;

static inline size_t gml_field_bytes(const gml_field_layout *field) {
    return gml_type_bytes(field->type) * field->components;
}

static inline size_t gml_field_stored_bytes(const gml_field_layout *field) {
    return field->packing ? sizeof(uint32_t) : gml_field_bytes(field);
}

static inline uint64_t gml_field_offset(const gml_field_layout *field, uint64_t index) {
    return field->offset + index / field->block * field->block_stride + index % field->block * field->stride;
}

/* Each field as an array of its own, without padding. */
gml_record_layout gml_plain_layout(const gml_record_layout *layout);

typedef enum gml_tolerance_kind {
    GML_TOLERANCE_DEFAULT, /* the type's */
    GML_TOLERANCE_SCALED,  /* the key `tolerance`: a share of the element's scale; for integers, absolute */
    GML_TOLERANCE_NUMPY    /* the keys `atol` and `rtol`: |got - want| <= atol + rtol * |want| */
} gml_tolerance_kind;

/* It has no padding, since it becomes a key. */
typedef struct gml_field_rules {
    double tolerance, atol, rtol;
    uint32_t kind;
    uint16_t ignored_components; /* a bit for each: `ignore_channels`, or all of them for "check": false */
    uint16_t allow_nan;
} gml_field_rules;

bool gml_field_is_left_out(const gml_field_layout *field, const gml_field_rules *rules);
bool gml_field_is_exact(const gml_field_layout *field, const gml_field_rules *rules);

typedef struct gml_output_rules {
    const char *names[GML_MAX_FIELDS]; /* of the fields, as in "particles.mass"; a plain buffer's own */
    gml_field_rules fields[GML_MAX_FIELDS];
    bool unordered;
    bool partial; /* elements may stay unwritten, if they are the same ones as in the reference */
} gml_output_rules;
