/* Private to compiling.c: the pipelines of one case. */
#pragma once

#include "run/compiling.h"

typedef struct gml_compiling {
    gml_compilation *compilation;
    const gml_compilation_desc *desc;
    gml_gpu *gpu;
    gml_kernels *shaders;
    bool is_robust;
    gml_compiled_case *batch;
    struct gml_monitor *monitor; /* of the compilation's lists */
} gml_compiling;

/* On any thread. */
void gml_compile_case(gml_compiling *job, gml_compiled_case *compiled);
/* Once all threads have ended: gives the case the status of its pipelines. */
void gml_judge_compiled_case(gml_compiled_case *compiled);
