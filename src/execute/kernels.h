/* Compiles each shader once for each set of macros, many at a time, and keeps those that were used last.

   Only gml_kernels_prepare may be called from other threads. What the other calls give holds until the next
   gml_kernels_trim or gml_kernels_refresh. */
#pragma once

#include "gpu/gpu.h"
#include "shader/instrument.h"

typedef struct gml_kernels gml_kernels;

gml_kernels *gml_kernels_create(gml_gpu *gpu, const char *builtin_shader_dir);
void gml_kernels_destroy(gml_kernels *kernels);

/* Notes a kernel for the next gml_kernels_compile, which builds all that are noted, in parallel. */
void gml_kernels_request(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch);
void gml_kernels_compile(gml_kernels *kernels);
/* Describes a user's case, and builds its kernels. */
void gml_kernels_prepare(gml_kernels *kernels, const gml_point *point, gml_describe_fn describe);
/* Compiles GLSL at once, and leaves the pipeline for later. */
gml_compiler gml_kernels_compiler(gml_kernels *kernels);
/* Compiles it if need be. The cache owns the kernel. */
const gml_kernel *gml_kernels_get(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                  gml_error *error);
/* Whether the file is one of the shaders so far, or one that they include. */
bool gml_kernels_have_read(const gml_kernels *kernels, const char *path);
/* Those files one by one, while nothing is being compiled; NULL past the last. */
const char *gml_kernels_path(const gml_kernels *kernels, size_t index);

/* The kernel of an instrumented copy of the same shader, and that copy. */
const gml_kernel *gml_kernels_get_copy(gml_kernels *kernels, const gml_point *point, const gml_dispatch_desc *dispatch,
                                       gml_copy_kind kind, const gml_instrumented **copy, gml_error *error);

/* Exempts the kernels so far from the next two. */
void gml_kernels_keep_for_good(gml_kernels *kernels);
/* Forgets all but the few hundred that were used last, and those that were prepared and are still to be used. */
void gml_kernels_trim(gml_kernels *kernels);
/* Between runs, while no other thread prepares any: also forgets those whose files' content has changed. */
void gml_kernels_refresh(gml_kernels *kernels);

/* Sets a launch's grid from the dispatch's threads or groups, folding one that is 1D and too wide. */
bool gml_launch_set_grid(gml_launch *launch, const gml_device *device, const gml_dispatch_desc *dispatch,
                         gml_error *error);
