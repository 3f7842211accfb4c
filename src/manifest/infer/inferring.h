/* Private to this folder: the state of gml_infer, and its steps. */
#pragma once

#include "manifest/infer/infer.h"
#include "manifest/json_file.h"
#include "shader/resources.h"

typedef struct gml_inferring {
    gml_inference *result;
    gml_arena *arena;
    const gml_inference_desc *desc;
    cJSON *experiment;
    gml_manifest draft; /* the experiment as it was given */
    gml_point point;    /* at the first value of each axis */
    gml_shader shader;
    gml_resource_uses uses;
    gml_error *error;
} gml_inferring;

static inline void gml_add_missing(gml_inferring *job, gml_missing_kind kind, const char *name, const char *what) {
    *GML_APPEND(job->arena, job->result->missing, job->result->missing_count) = (gml_missing){kind, name, what};
}

static inline void gml_assume(gml_inferring *job, const char *subject, const char *text) {
    *GML_APPEND(job->arena, job->result->assumptions, job->result->assumption_count) = (gml_assumption){subject, text};
}

/* first_compile.c: sets `point` and `shader`, and adds the constants that an axis stands for. */
bool gml_compile_first(gml_inferring *job);

/* members.c */
void gml_find_missing_push(gml_inferring *job);
cJSON *gml_uniform_values(gml_inferring *job, const gml_shader_binding *binding, const char *name);
bool gml_check_uniforms(gml_inferring *job, const cJSON *buffers);

/* types.c: gives a storage buffer its `type` or `fields`. */
typedef struct gml_element_type {
    uint32_t per_element, before; /* the manifest's elements in one of the shader's, and before the first */
    bool is_opaque;               /* plain words, which stand for several types */
    bool has_gaps;                /* which the manifest does not know to be padding */
} gml_element_type;
gml_element_type gml_infer_type(const gml_resource_use *use, cJSON *buffer);
gml_label gml_vector_name(gml_type type, uint32_t components);

/* sizes.c: gives a buffer its `count`, or an image its `extent`, unless it has one. */
void gml_infer_count(gml_inferring *job, const gml_resource_use *use, gml_element_type type, cJSON *buffer);
void gml_infer_extent(gml_inferring *job, const gml_shader_binding *binding, cJSON *buffer);
/* Refuses a grid or a count that is wrong at the first point, before each buffer would repeat the mistake. */
bool gml_check_amounts(gml_inferring *job);
/* A number or an expression, as text. */
const char *gml_amount_text(gml_arena *arena, const cJSON *amount);
/* The expression's value if it names nothing; else the expression. */
cJSON *gml_amount_json(const char *expression);

/* contents.c: makes a buffer an input or an output, and gives it its `init`. Both lists are by slot. */
void gml_infer_contents(gml_inferring *job, uint32_t slot, const gml_element_type *types, cJSON *const *all);

/* summary.c: a buffer's entry, in words. */
const char *gml_buffer_summary(gml_arena *arena, const cJSON *buffer);
