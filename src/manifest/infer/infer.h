/* Completes an experiment of one shader from that shader's reflection: see docs/one-file.md. The result is JSON, which
   the manifest's reader then takes like any other.

   Put what the user gave into `experiment`, and call gml_infer. It adds the buffers, and says what it assumed. If some
   values cannot be guessed, it lists them all, and the experiment is not complete. */
#pragma once

#include "manifest/plan.h"

typedef struct gml_inference_desc {
    cJSON *manifest;  /* of one experiment, which has its `shader` and no `buffers` */
    const char *path; /* that the manifest has or would have; other paths are relative to its folder */
    const char *schema_path, *builtin_includes;
    const cJSON *keys;     /* by a buffer's name, or "buffer.field": keys that replace the inferred ones */
    const cJSON *uniforms; /* by a member's name, or "block.member"; or all values of the only block, in a list */
    const cJSON *count;    /* optional: of each buffer whose size the shader leaves open */
    bool shader_alone;     /* only what compiling it needs, for gml_describe_shader_alone */
} gml_inference_desc;

typedef enum gml_missing_kind {
    GML_MISSING_THREADS,
    GML_MISSING_WORKGROUP,
    GML_MISSING_MACRO,
    GML_MISSING_PUSH,
    GML_MISSING_UNIFORM,
    GML_MISSING_COUNT,
    GML_MISSING_EXTENT,
    GML_MISSING_INIT
} gml_missing_kind;

typedef struct gml_missing {
    gml_missing_kind kind;
    const char *name; /* "" where there is only one, or all go in a list */
    const char *what; /* as "3 of f32" */
} gml_missing;

typedef struct gml_assumption {
    const char *subject, *text;
} gml_assumption;

/* Zero-initialise, and free the arena even after a failure. */
typedef struct gml_inference {
    gml_arena arena;
    gml_missing *missing; /* also after a failure, which a missing macro may have caused */
    size_t missing_count;
    gml_assumption *assumptions;
    size_t assumption_count;
    gml_texts files; /* the shader and its includes, found or not; also after a failure */
} gml_inference;

bool gml_infer(gml_inference *inference, const gml_inference_desc *desc, gml_error *error);
/* A case of such an experiment as one dispatch that binds nothing: it can be compiled, but not run. */
void gml_describe_shader_alone(gml_case *c);
