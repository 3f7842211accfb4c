/* What glslang and SPIRV-Tools offer only to C++, for C. glslang's C interface parses its own preprocessed output,
   which takes twice the work and loses a string's escapes. Older versions of the two have no include callback and no
   optimiser there. */
#pragma once

#include <glslang/build_info.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if GLSLANG_VERSION_MAJOR < 16
#define GML_OLD_TOOLS_ADVICE ". This build's compilers are old: scripts/setup.sh gets current ones for the next build"
#else
#define GML_OLD_TOOLS_ADVICE ""
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Receives what a call made, which is valid only until it returns. */
typedef void (*gml_result_fn)(void *context, const void *data, size_t bytes);

typedef struct gml_glslang_text {
    const char *name, *text;
} gml_glslang_text;

typedef struct gml_glslang_job {
    gml_glslang_text parts[3]; /* compiled as one */
    uint32_t vulkan_minor;
    bool line_info, preprocess_only;
    /* `depth` is 1 for an #include in one of the parts. With no name, the text says why it failed. */
    gml_glslang_text (*include)(void *context, const char *name, size_t depth);
    gml_result_fn receive; /* the words, or the preprocessed text; after a failure, the log */
    void *context;
} gml_glslang_job;

bool gml_glslang_run(const gml_glslang_job *job);

/* Turns specialisation constants, and the operations on them that SPIRV-Tools can work out, into plain constants. */
void gml_spirv_fold(const uint32_t *words, size_t count, gml_result_fn receive, void *context);

#ifdef __cplusplus
}
#endif
