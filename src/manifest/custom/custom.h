/* The workload that a user's manifest describes: see docs/custom-shaders.md. reader.h reads a variant once, and these
   files describe it at one point. A mistake rejects the case, with its place in the manifest; since the first reason
   stands, functions return something harmless and carry on. */
#pragma once

#include "manifest/custom/variant.h"
#include "shader/shader.h"

typedef struct gml_user_buffer {
    const gml_custom_buffer *spec;
    gml_record_layout layout;
    gml_slot parts[GML_MAX_FIELDS];       /* after the swaps so far; none for a uniform block */
    gml_resource_desc shape;              /* the extent and format */
    struct gml_user_buffer *smaller_mips; /* of an image with `mips`, whose first this is */
} gml_user_buffer;

static inline uint32_t gml_user_mips(const gml_user_buffer *buffer) { return GML_MAX(buffer->shape.mips, 1); }
static inline gml_user_buffer *gml_user_mip(gml_user_buffer *buffer, uint32_t mip) {
    return mip ? &buffer->smaller_mips[mip - 1] : buffer;
}

typedef struct gml_user_case {
    gml_case *c;
    const gml_custom_variant *variant;
    gml_point scope;          /* the case's point, with the indices of the repeats around the pass */
    const char *place;        /* for messages: a pass's place, */
    const char *buffer_name;  /* or else a buffer */
    gml_user_buffer *buffers; /* one for each of the variant's */
} gml_user_case;

void gml_describe_custom(gml_case *c);

/* values.c */
void gml_user_reject(gml_user_case *user, const char *format, ...) GML_PRINTF(2);
static inline bool gml_user_stopped(const gml_user_case *user) { return user->c->problem.text[0]; }
static inline gml_scope gml_user_scope(const gml_user_case *user) { return (gml_scope){&user->scope, user->c->device}; }
/* 0 if there is no expression. */
gml_value gml_user_number(gml_user_case *user, const gml_expression *number, const char *what);
uint64_t gml_user_within(gml_user_case *user, gml_value number, const char *what, uint64_t min, uint64_t max);
/* `fallback` if there is no expression. */
uint64_t gml_user_whole(gml_user_case *user, const gml_expression *number, const char *what, uint64_t fallback,
                        uint64_t min, uint64_t max);
const char *gml_user_text(gml_user_case *user, const gml_template *text);
static inline gml_user_buffer *gml_user_buffer_of(const gml_user_case *user, const gml_custom_buffer *spec) {
    return &user->buffers[spec - user->variant->buffers];
}
/* Rejects an image, a uniform block and separate fields. */
gml_slot gml_user_one_buffer(gml_user_case *user, const gml_custom_buffer *spec);
/* The buffer whose address a value is. */
gml_slot gml_user_addressed(gml_user_case *user, const gml_given *address);
/* A field's rules, with their numbers worked out. */
gml_field_rules gml_user_rules(gml_user_case *user, const gml_custom_field *field);

/* layout.c */
/* A struct of the fields or, with a `block`, of arrays of that many of each. Gives its size in an array. */
uint64_t gml_place_struct(gml_field_layout *fields, uint32_t count, uint64_t block, gml_layout_rules by);
/* Places fields whose types and count are set, and gives each part's size. */
void gml_lay_out(gml_user_case *user, gml_user_buffer *buffer, uint64_t part_bytes[GML_MAX_FIELDS]);
const gml_array *gml_pack_part(gml_case *c, const gml_record_layout *layout, uint32_t part, uint64_t bytes,
                               const gml_array *const *fields);

/* data.c: a field's logical values; NULL without `init`. */
const gml_array *gml_initial_values(gml_user_case *user, const gml_user_buffer *buffer, uint32_t index);

/* npy.c */
/* Checks that a file holds `*count` elements or, given 0, counts them. Its data starts at `*offset`. */
bool gml_check_array_file(const char *path, const gml_field_layout *field, uint64_t *count, uint64_t *offset,
                          gml_error *error);
/* With a `count` of 0, as many as the file holds. */
const gml_array *gml_file_values(gml_user_case *user, const gml_template *file, const gml_field_layout *field,
                                 uint64_t count);
/* It replaces only a file that it has written itself. */
bool gml_save_npy(const char *path, gml_type type, const uint64_t *shape, size_t rank, const void *data,
                  gml_error *error);

/* images.c */
void gml_size_image(gml_user_case *user, gml_user_buffer *buffer);
/* With `mip` in the scope. Anything without `mips` is visited once. */
void gml_for_each_mip(gml_user_case *user, gml_user_buffer *buffer, void (*visit)(gml_user_case *, gml_user_buffer *));
/* Its extent, with the layers as one more side. */
void gml_image_shape(const gml_user_buffer *buffer, uint32_t sides[3]);

/* texels.c */
const gml_array *gml_packed_texels(gml_user_case *user, const gml_user_buffer *buffer, const gml_array *values);
gml_field_rules gml_default_texel_rules(gml_format format, gml_field_rules rules);

/* buffers.c */
void gml_describe_buffers(gml_user_case *user);

/* blocks.c */
/* The bytes of a block, from values by name or in a list. */
gml_bytes gml_fill_block(gml_user_case *user, const gml_block *block, const gml_layer *values, const char *key,
                         gml_addresses *addresses);
/* The value that an object has for a member such as "lights[1].colour", as one key or as nested objects and lists. */
const gml_given *gml_find_member(const gml_given *object, const char *member);

/* descriptors.c */
/* The length that arrays of descriptors get if they declare none. */
uint32_t gml_longest_array(gml_user_case *user, gml_custom_bindings bindings);
/* Sets the binding's slot or, for an array, its share of the dispatch's elements. */
void gml_fill_binding(gml_user_case *user, const gml_custom_binding *given, uint32_t part,
                      const gml_shader_binding *declared, gml_slot *slot, gml_slot *elements);

/* bindings.c */
void gml_bind_resources(gml_user_case *user, gml_custom_bindings bindings, const gml_shader *shader,
                        gml_dispatch_desc *dispatch);

/* dispatch.c */
/* Which shader a pass runs, and how it is compiled. */
gml_dispatch_desc gml_choose_shader(gml_user_case *user, const gml_custom_dispatch *spec);
/* A key of `constants`, without its value. */
gml_constant gml_constant_named(const char *key);
void gml_describe_dispatch(gml_user_case *user, const gml_custom_dispatch *spec);

/* passes.c */
void gml_describe_passes(gml_user_case *user);

/* outputs.c */
void gml_describe_outputs(gml_user_case *user);

/* by_name.c: NULL unless the name means one binding. */
const gml_shader_binding *gml_binding_named(const gml_shader *shader, const char *name);
void gml_check_declaration(gml_user_case *user, const gml_user_buffer *buffer, uint32_t part,
                           const gml_shader_binding *declared);
