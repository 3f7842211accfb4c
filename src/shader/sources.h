/* Private to this folder: a shader's files, and the compilers that turn them into SPIR-V. */
#pragma once

#include "shader/shader.h"

typedef enum gml_language { GML_GLSL, GML_HLSL, GML_SLANG, GML_WGSL, GML_SPIRV } gml_language;

typedef struct gml_word {
    const char *start;
    size_t length;
} gml_word;

typedef struct gml_source {
    const char *path, *name; /* as in gml_shader_file */
    char *text;
    const char *why_unreadable; /* if there is no text */
    const char **includes;      /* as written, in inactive branches too */
    size_t include_count;
    gml_word *identifiers;
    size_t identifier_count;
    const char *version; /* its #version line, after as many line ends as stood before it */
    bool include_once;
} gml_source;

/* Fills in all that follows `text`, and blanks there what glslang must not see: the #version line, which has to come
   before the macros, and the marks that Godot's own loader replaces. */
void gml_source_scan(gml_arena *arena, gml_source *source, gml_language language);

typedef struct gml_sources {
    gml_arena *arena; /* the shader's */
    gml_arena scratch;
    const gml_shader_desc *desc;
    gml_language language;
    gml_shader *shader;
    gml_source **files; /* the shader's own comes first */
    size_t count, bytes;
    const gml_source *preamble;
} gml_sources;

#define GML_MAX_INCLUDES 10000

/* Reads the shader, its preamble and all that they may include, and lists files and identifiers in the shader. */
bool gml_sources_read(gml_sources *sources, gml_error *error);
/* The file that an #include means, or NULL. */
const gml_source *gml_sources_find(gml_sources *sources, const gml_source *includer, const char *name);
/* The #define lines for this shader. */
const char *gml_sources_macros(gml_sources *sources);
/* Reads a file into the scratch arena, and lists it in the shader. */
void *gml_shader_read_file(gml_sources *sources, const char *path, const char *name, size_t *bytes, gml_error *error);

const char *gml_first_compiler_error(gml_sources *sources, const char *log);
void gml_rename_files_in_module(gml_sources *sources);

/* Each of these two gives the shader its words. */
bool gml_compile_externally(gml_sources *sources, gml_error *error);
bool gml_compile_with_glslang(gml_sources *sources, gml_error *error);
/* The source as glslang's parser sees it; NULL after an error. */
const char *gml_preprocess(gml_sources *sources, gml_error *error);
/* Whether GLSL gives its workgroup's size a value, rather than leave it to the default of 1. */
bool gml_glsl_declares_workgroup(gml_sources *sources);
