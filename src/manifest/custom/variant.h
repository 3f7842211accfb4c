/* A variant of the workload `custom`, as the reader leaves it: typed, and with every override settled, a pass's over
   its loop's, over the variant's, over the experiment's. Its numbers are expressions, which describing a case works out
   at that case's point. NULL stands for a key that is not given. */
#pragma once

#include "case/case.h"
#include "manifest/expression.h"

#define GML_MAX_LOOP_DEPTH 8

/* A text with {expressions} in it. */
typedef struct gml_template {
    struct gml_template_part {
        const char *before;
        const gml_expression *inside; /* NULL in the last part */
    } * parts;
    size_t count;
} gml_template;

typedef enum gml_given_kind {
    GML_GIVEN_NULL,
    GML_GIVEN_NUMBER,
    GML_GIVEN_ADDRESS,
    GML_GIVEN_LIST,
    GML_GIVEN_OBJECT
} gml_given_kind;

/* Values whose shape only a shader can tell, such as `push`. */
typedef struct gml_given {
    gml_given_kind kind;
    const char *name; /* in its object */
    const gml_expression *number;
    const char *address_of;
    struct gml_given *items;
    size_t count;
} gml_given;

/* A key that is merged by member: a layer's members hide those of the layers outside it. */
typedef struct gml_layer {
    const gml_given *values;
    const struct gml_layer *outer;
} gml_layer;

typedef struct gml_custom_sides {
    const gml_expression *sides[3];
} gml_custom_sides;

/* ---- Buffers ---- */

typedef enum gml_init_kind {
    GML_INIT_NONE,
    GML_INIT_RANDOM,
    GML_INIT_BETWEEN,
    GML_INIT_INDEX,
    GML_INIT_PERMUTATION,
    GML_INIT_LIST,
    GML_INIT_ADDRESSES, /* a list that holds some */
    GML_INIT_FILE
} gml_init_kind;

typedef struct gml_custom_init {
    gml_init_kind kind;
    const gml_given *values; /* the list, or the two bounds */
    size_t count;
    const gml_template *file;
} gml_custom_init;

/* A plain buffer or an image has one. */
typedef struct gml_custom_field {
    const char *name; /* as in "particles.mass"; a plain buffer's own */
    gml_type type;
    uint32_t components;
    gml_custom_init init;
    const gml_template *expect;
    gml_field_rules rules; /* without the three numbers, which follow */
    const gml_expression *tolerance, *atol, *rtol;
} gml_custom_field;

typedef enum gml_layout_rules { GML_STD430, GML_STD140, GML_SCALAR } gml_layout_rules;

typedef struct gml_custom_buffer {
    const char *name;
    const gml_layer *values; /* makes it a uniform block, which has no fields */
    gml_custom_field *fields;
    size_t field_count;
    const gml_expression *count;
    const gml_template *layout; /* NULL: aos */
    gml_layout_rules rules;

    bool is_texels; /* an image or a texel buffer */
    gml_custom_sides extent;
    gml_format format;
    gml_border border;
    bool filtered, blends_mips;
    const gml_expression *layers, *mips, *init_mips;
    bool has_all_mips;
    bool is_sampler; /* which has no fields */

    bool scratch, output;
    bool checked; /* false if no channel of any field is */
    bool unordered, partial;
    const struct gml_custom_buffer *counter; /* `valid_up_to` */
} gml_custom_buffer;

/* ---- Passes ---- */

typedef struct gml_custom_binding {
    const gml_custom_buffer *buffer; /* NULL for a gap; of a list, its first */
    const gml_expression *set, *binding;
    const gml_expression *mip, *mips, *layer;
    struct gml_custom_binding *elements; /* a list, for an array of descriptors */
    size_t element_count;
} gml_custom_binding;

typedef struct gml_custom_bindings {
    gml_custom_binding *items;
    size_t count;
    bool are_listed; /* under `bindings` */
} gml_custom_bindings;

typedef struct gml_custom_dispatch {
    const char *shader;
    gml_foreign_shader foreign; /* without what depends on the point */
    gml_custom_sides workgroup;
    const gml_expression *subgroup_size;
    const gml_layer *push, *constants;
    const gml_layer *defines; /* of the pass and its loops; the others are the point's */
    gml_custom_bindings bindings;
    gml_custom_sides threads, groups;
    const gml_custom_buffer *indirect;
    const gml_expression *indirect_offset;
} gml_custom_dispatch;

typedef struct gml_custom_swap {
    const gml_custom_buffer *a, *b;
} gml_custom_swap;

/* A dispatch, a clear, or a loop over other passes. */
typedef struct gml_custom_pass {
    const char *place; /* for messages; NULL for a variant that is its own pass */
    const char *stage;
    const gml_custom_dispatch *dispatch;
    const gml_custom_buffer *clear;
    const gml_expression *value;
    struct gml_custom_pass *passes;
    size_t pass_count;

    const gml_expression *repeat;
    const char *index; /* another name for its repeat_index */
    gml_custom_swap *swaps;
    size_t swap_count;
} gml_custom_pass;

typedef struct gml_custom_variant {
    const char *experiment, *name;
    const char *mistake; /* NULL, or why each of its cases fails; the rest may then be incomplete */
    gml_custom_buffer *buffers;
    size_t buffer_count;
    gml_custom_pass *passes;
    size_t pass_count;
    const gml_expression *bytes, *flops, *items;
    gml_ceiling ceiling; /* GML_CEILING_NONE if it is not given */
    bool yardstick, allow_unchanged, bind_by_name;
} gml_custom_variant;

const gml_custom_buffer *gml_custom_buffer_named(const gml_custom_variant *variant, const char *name, gml_error *error);
/* NULL if the object has no such member, or is none. */
const gml_given *gml_given_member(const gml_given *object, const char *name);
const char *gml_template_fill(gml_arena *arena, const gml_template *text, gml_scope scope, gml_error *error);
