/* GLSL to SPIR-V, and what a module needs. */
#pragma once

#include "base/arena.h"
#include "case/device.h"

typedef enum gml_descriptor {
    GML_STORAGE_BUFFER,
    GML_UNIFORM_BUFFER,
    GML_TEXEL_BUFFER,
    GML_STORAGE_IMAGE,
    GML_SAMPLED_IMAGE,
    GML_DESCRIPTOR_COUNT
} gml_descriptor;

typedef struct gml_shader_binding {
    uint32_t binding;
    gml_descriptor descriptor;
} gml_shader_binding;

typedef struct gml_shader {
    const uint32_t *words;
    size_t word_count;
    uint32_t workgroup[3];
    uint64_t shared_bytes;
    gml_shader_binding *bindings;
    size_t binding_count;
    bool needs[GML_FEATURE_COUNT];
    bool uses_subgroups;
} gml_shader;

typedef struct gml_shader_desc {
    const char *folder, *name;
    const char *include_dirs[4]; /* searched after the including file's folder; ends with NULL */
    const char *preamble;        /* #define lines */
} gml_shader_desc;

/* Brackets all compiling, which may then happen on several threads. */
void gml_shader_compiler_start(void);
void gml_shader_compiler_stop(void);
gml_label gml_shader_compiler_version(void);

/* The shader lives in the arena. Errors name files as the user wrote them, never by an absolute path. */
bool gml_shader_compile(gml_arena *arena, const gml_shader_desc *desc, gml_shader *shader, gml_error *error);

/* The two halves around glslang. */
const char *gml_shader_source(gml_arena *arena, const gml_shader_desc *desc, gml_error *error);
bool gml_shader_reflect(gml_arena *arena, gml_shader *shader, gml_error *error);
