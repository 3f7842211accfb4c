/* The names that a user's experiment gives, and which of them its expressions and shaders use. */
#pragma once

#include "manifest/custom/custom.h"

typedef enum gml_name_kind {
    GML_NAME_AXIS,
    GML_NAME_MACRO,
    GML_NAME_CONSTANT,
    GML_NAME_PUSH,
    GML_NAME_UNIFORM
} gml_name_kind;

typedef struct gml_given_name {
    gml_name_kind kind;
    const char *name;
    const char **words; /* its values, each of which defines NAME_word */
    size_t word_count;
    bool used;
    gml_nearest nearest; /* of the names that would have an effect */
} gml_given_name;

/* Set `arena`, add the names, and then note their uses. */
typedef struct gml_usage {
    gml_arena *arena;
    gml_given_name *names;
    size_t count;
    bool has_conditionals; /* so other macros may give a shader other constants */
} gml_usage;

void gml_usage_add_point(gml_usage *usage, const gml_point *point);
/* Only the words of names that are there already. */
void gml_usage_add_words(gml_usage *usage, const gml_point *point);
void gml_usage_add_variant(gml_usage *usage, const gml_custom_variant *variant);

void gml_usage_note_expression(gml_usage *usage, const gml_expression *expression);
void gml_usage_note_layouts(gml_usage *usage, const gml_point *point);
void gml_usage_note_shader(gml_usage *usage, const gml_point *point, const gml_dispatch_desc *dispatch,
                           const gml_shader *shader);
