/* Private to kernels.c: one shader with one set of macros, and what has been made of it. Each step is taken once, and a
   build is for one thread at a time. */
#pragma once

#include "gpu/gpu.h"
#include "shader/instrument.h"

/* An instrumented copy, or the functions that such copies call. */
typedef struct gml_built_copy {
    gml_instrumented copy;
    gml_kernel *kernel;
    gml_error error;
} gml_built_copy;

/* What all builds for a device share. */
typedef struct gml_builder {
    gml_gpu *gpu;
    gml_arena arena;
    const char *builtin_dir, *builtin_includes, *device_macros;
    struct gml_monitor *library_lock;
    gml_built_copy *libraries[GML_COPY_KIND_COUNT];
} gml_builder;

typedef struct gml_build {
    gml_arena arena;
    gml_shader_desc source;
    uint32_t subgroup_size;
    gml_shader shader;
    bool has_shader;
    gml_kernel *kernel;
    gml_error error;
    gml_built_copy *copies[GML_COPY_KIND_COUNT];
} gml_build;

void gml_builder_start(gml_builder *builder, gml_gpu *gpu, const char *builtin_shader_dir);
void gml_builder_stop(gml_builder *builder);

/* Of all that decides a build but its files' content. */
uint64_t gml_build_key(const gml_point *point, const gml_dispatch_desc *dispatch, const char *macros);
/* It points to nothing of the case or its manifest. */
gml_build gml_build_describe(const gml_builder *builder, const gml_point *point, const gml_dispatch_desc *dispatch,
                             const char *macros);
void gml_build_free(gml_build *build);

bool gml_build_shader(gml_build *build);
/* For a user's shader, with its quick copy. */
void gml_build_kernel(gml_builder *builder, gml_build *build);
const gml_built_copy *gml_build_copy(gml_builder *builder, gml_build *build, gml_copy_kind kind);
