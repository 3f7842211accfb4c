/* Builds every pipeline of a plan, and runs nothing: no memory is allocated and nothing is submitted, so it also works
   on a driver with no hardware behind it.

   Every configuration of a `tune` and every candidate of a tuned kernel is built. Pipelines with the same code and
   subgroup size are built once. */
#pragma once

#include "run/run.h"

typedef struct gml_pipeline {
    size_t index; /* among all, in the order of their first use */
    uint64_t key; /* of its code and all else that the driver is given */
    gml_status status;
    const char *reason; /* unless it is ok */
    uint32_t workgroup[3];
    uint32_t lanes; /* of a subgroup, as pinned or as the driver tells; else 0 */
    uint64_t declared_shared_bytes;
    gml_params statistics;
    gml_bytes spirv;    /* if it was asked for */
    gml_kernel *kernel; /* only while compiling */
    gml_arena arena;
} gml_pipeline;

typedef struct gml_pipeline_use {
    const char *shader;
    gml_pipeline *pipeline;
    size_t choice;            /* 1 + the place of the tuned kernel among the case's; 0 for any other kernel */
    uint32_t pick;            /* the candidate's place among the kernel's */
    bool is_never_dispatched; /* with this candidate, the case is stopped or does without the kernel */
    gml_params shape;         /* the candidate's values */
} gml_pipeline_use;

/* It is ok if each kernel builds, or for a tuned one, some candidate. Any error but a lack of the device fails it. */
typedef struct gml_compiled_case {
    gml_result *result; /* only its identity, status and reason are set */
    gml_pipeline_use *uses;
    size_t use_count;
    const char *fallback; /* see gml_fall_back */
} gml_compiled_case;

typedef struct gml_compilation_desc {
    const gml_plan *plan; /* that gml_tuning_check passes without a budget; it outlives the compilation */
    gml_vulkan *vulkan;
    size_t device_index;
    const char *builtin_shader_dir;
    gml_describe_fn describe; /* optional: in place of each case's own */
    bool allow_stray_reads, keeps_spirv;
    void (*case_ends)(void *context, size_t total); /* optional; on any thread, one at a time */
    void *context;
} gml_compilation_desc;

/* Zero-initialise. */
typedef struct gml_compilation {
    gml_run run;
    gml_compiled_case *cases; /* in the order of the run's */
    gml_pipeline **pipelines;
    size_t case_count, pipeline_count;
    gml_texts shader_files; /* that were read, with their includes */
} gml_compilation;

/* Fails if the device cannot be opened, or after an interrupt. Destroy the compilation even then. */
bool gml_compile_plan(gml_compilation *compilation, const gml_compilation_desc *desc, gml_error *error);
void gml_compilation_destroy(gml_compilation *compilation);
