#include "run/compiling.h"

#include "base/os.h"
#include "base/parallel.h"
#include "run/case_compiling.h"

#include <stdlib.h>

#define CASES_AT_A_TIME 512 /* whose shaders are held together */

static void add_configurations(gml_compilation *all, gml_run_experiment *experiment, const gml_planned_case *planned) {
    gml_arena *arena = &all->run.arena;
    gml_space_view *view = gml_space_view_create(arena, planned, all->run.conditions.device);
    const gml_configurations allowed = gml_space_list(view, GML_MAX_CONFIGURATIONS, UINT64_MAX);
    for (size_t i = 0; i < allowed.count; i++) {
        const gml_planned_case configured = gml_space_case(arena, view, allowed.items[i]);
        GML_APPEND(arena, all->cases, all->case_count)->result = gml_run_add_case(&all->run, experiment, &configured);
    }
    free(allowed.items);
}

static void close_device(gml_compiling *job) {
    gml_texts *files = &job->compilation->shader_files;
    gml_arena *arena = &job->compilation->run.arena;
    const char *path = NULL;
    for (size_t i = 0; job->shaders && (path = gml_kernels_path(job->shaders, i)); i++)
        *GML_APPEND(arena, files->items, files->count) = gml_arena_format(arena, "%s", path);
    gml_kernels_destroy(job->shaders);
    gml_gpu_destroy(job->gpu);
    job->shaders = NULL;
    job->gpu = NULL;
}

/* Robust buffer access changes the code, so an experiment that would be timed with it is built with it. */
static bool is_robust(const gml_compiling *job, const gml_compiled_case *compiled) {
    return gml_allows_stray_reads(compiled->result->experiment, job->desc->allow_stray_reads);
}

static bool open_device(gml_compiling *job, bool robust, gml_error *error) {
    if (job->gpu && robust == job->is_robust)
        return true;
    close_device(job);
    job->is_robust = robust;
    job->gpu = gml_gpu_create(job->desc->vulkan, job->desc->device_index, GML_QUEUE_COMPUTE, false, robust, error);
    job->shaders = job->gpu ? gml_kernels_create(job->gpu, job->desc->builtin_shader_dir) : NULL;
    return job->gpu != NULL;
}

static void compile_cases(void *context, size_t first, size_t count) {
    gml_compiling *job = context;
    for (size_t i = first; i < first + count && gml_gpu_may_go_on(job->gpu, &(gml_error){0}); i++) {
        gml_compile_case(job, &job->batch[i]);
        gml_monitor_lock(job->monitor);
        if (job->desc->case_ends)
            job->desc->case_ends(job->desc->context, job->compilation->case_count);
        gml_monitor_unlock(job->monitor);
    }
}

/* Not one by one: RADV would allocate its memory for code anew each time, and AMD's shim never gets any back. */
static void destroy_kernels(const gml_compilation *all, size_t first) {
    for (size_t i = first; i < all->pipeline_count; i++) {
        gml_kernel_destroy(all->pipelines[i]->kernel);
        all->pipelines[i]->kernel = NULL;
    }
}

static bool compile_all(gml_compiling *job, gml_error *error) {
    const gml_compiled_case *end = job->compilation->cases + job->compilation->case_count;
    size_t count = 0;
    for (job->batch = job->compilation->cases; job->batch < end; job->batch += count) {
        if (!open_device(job, is_robust(job, job->batch), error))
            return false;
        count = 1;
        while (count < CASES_AT_A_TIME && job->batch + count < end &&
               is_robust(job, job->batch + count) == job->is_robust)
            count++;
        const size_t known = job->compilation->pipeline_count;
        gml_parallel_for(count, 1, compile_cases, job);
        destroy_kernels(job->compilation, known);
        gml_kernels_trim(job->shaders);
        if (!gml_gpu_may_go_on(job->gpu, error))
            return false;
    }
    return true;
}

/* The threads found them in any order. */
static void order_pipelines(gml_compilation *all) {
    size_t count = 0;
    for (const gml_compiled_case *each = all->cases; each < all->cases + all->case_count; each++)
        for (size_t i = 0; i < each->use_count; i++)
            if (each->uses[i].pipeline->index == SIZE_MAX) {
                each->uses[i].pipeline->index = count;
                all->pipelines[count++] = each->uses[i].pipeline;
            }
}

bool gml_compile_plan(gml_compilation *compilation, const gml_compilation_desc *desc, gml_error *error) {
    const gml_plan *plan = desc->plan;
    compilation->run.conditions.device = gml_vulkan_device(desc->vulkan, desc->device_index);
    for (const gml_planned_experiment *each = plan->experiments; each < plan->experiments + plan->experiment_count;
         each++) {
        gml_run_experiment *experiment = gml_run_add_experiment(&compilation->run, each->experiment);
        for (size_t i = 0; i < each->case_count; i++)
            add_configurations(compilation, experiment, &plan->cases[each->first_case + i]);
    }
    if (!compilation->case_count)
        return true;
    gml_compiling job = {compilation, desc, .monitor = gml_monitor_create()};
    const bool ok = compile_all(&job, error);
    close_device(&job);
    gml_monitor_destroy(job.monitor);
    order_pipelines(compilation);
    for (size_t i = 0; i < compilation->case_count; i++)
        gml_judge_compiled_case(&compilation->cases[i]);
    return ok;
}

void gml_compilation_destroy(gml_compilation *compilation) {
    for (size_t i = 0; i < compilation->pipeline_count; i++)
        gml_arena_free(&compilation->pipelines[i]->arena);
    gml_run_destroy(&compilation->run);
}
