/* Reads the workload `custom` from a manifest's JSON into the structs of variant.h. Keep one reader for an experiment,
   so that its variants share what they inherit. The first mistake stands, and reading carries on. */
#pragma once

#include "manifest/custom/variant.h"
#include "manifest/schema.h"

/* Passes, bindings and fields of a manifest. Those that variants inherit count for each. */
#define GML_MAX_READ_ITEMS 300000

typedef struct gml_reader {
    gml_arena *arena;
    const cJSON *experiment;
    size_t item_count; /* past the limit, the variants are incomplete */
    /* Every expression that was read, to tell which names are used. */
    const gml_expression **expressions;
    size_t expression_count;

    gml_custom_variant *variant;
    const char *place; /* for messages */
    struct gml_remembered *remembered;
    size_t remembered_count, remembered_room;
} gml_reader;

/* Set `arena` and `experiment` first. The result points into the JSON, which must have passed the schema. */
const gml_custom_variant *gml_read_variant(gml_reader *reader, const cJSON *variant);

/* ---- Among the reader's own files ---- */

/* The objects in which a key is sought, the nearest first. */
typedef struct gml_owners {
    const cJSON *object; /* may be NULL */
    const struct gml_owners *outer;
} gml_owners;

/* read_values.c. Each gives NULL for NULL. */
void gml_read_mistake(gml_reader *reader, const char *format, ...) GML_PRINTF(2);
const cJSON *gml_setting(const gml_owners *owners, const char *key);
const char *gml_text_setting(const gml_owners *owners, const char *key);
const gml_given *gml_read_given(gml_reader *reader, const cJSON *node);
const gml_expression *gml_read_number(gml_reader *reader, const cJSON *node);
const gml_template *gml_read_template(gml_reader *reader, const cJSON *node);
const gml_layer *gml_read_layers(gml_reader *reader, const gml_owners *owners, const char *key);
gml_custom_sides gml_read_sides(gml_reader *reader, const cJSON *node);
const gml_custom_buffer *gml_read_buffer_name(gml_reader *reader, const char *name);

/* read_fields.c: `owners` are the field (NULL for a plain buffer) and the buffer's two entries. */
void gml_read_type(gml_reader *reader, const char *text, gml_custom_field *field);
void gml_read_field(gml_reader *reader, const gml_owners *owners, const gml_owners *variant, gml_custom_field *field);

/* read_images.c */
/* Reads how a sampler or an image samples. True for a sampler, which has nothing else. */
bool gml_read_sampler(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer);
void gml_read_mips_and_layers(gml_reader *reader, const gml_owners *owners, gml_custom_buffer *buffer);
gml_custom_binding gml_read_binding(gml_reader *reader, const cJSON *item);

/* read_buffers.c: gives where the buffers are bound by default. */
gml_custom_bindings gml_read_buffers(gml_reader *reader, const gml_owners *variant);

/* read_passes.c */
void gml_read_passes(gml_reader *reader, const gml_owners *variant, gml_custom_bindings by_default);
