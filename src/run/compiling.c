#include "run/compiling.h"

#include "base/file.h"
#include "base/os.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

#define CASES_AT_A_TIME 512 /* whose shaders are held together */

typedef struct compiler {
    gml_compilation *compilation;
    const gml_compilation_desc *desc;
    gml_gpu *gpu;
    gml_kernels *shaders;
    bool is_robust;
    gml_compiled_case *batch;
    gml_monitor *monitor; /* of the compilation's lists */
} compiler;

/* ---- Pipelines ---- */

static uint64_t hash_text(uint64_t key, const char *text) { return gml_hash(key, text, strlen(text) + 1); }

/* Gives whether it is new, and so the caller's to fill in. Others only point to it until the batch has ended. */
static bool claim_pipeline(compiler *job, uint64_t key, gml_pipeline **found) {
    gml_compilation *all = job->compilation;
    gml_monitor_lock(job->monitor);
    size_t index = all->pipeline_count;
    while (index && all->pipelines[index - 1]->key != key)
        index--;
    if (index) {
        *found = all->pipelines[index - 1];
    } else {
        *found = gml_arena_copy(&all->run.arena, &(gml_pipeline){SIZE_MAX, key}, sizeof **found);
        *GML_APPEND(&all->run.arena, all->pipelines, all->pipeline_count) = *found;
    }
    gml_monitor_unlock(job->monitor);
    return !index;
}

static void refuse(gml_pipeline *pipeline, const gml_error *error) {
    pipeline->status = error->unsupported ? GML_SKIPPED : GML_FAILED;
    pipeline->reason = gml_arena_format(&pipeline->arena, "%s", error->text);
}

static gml_pipeline *refused_pipeline(compiler *job, const gml_error *error) {
    gml_pipeline *pipeline = NULL;
    if (claim_pipeline(job, hash_text(GML_HASH_START, error->text), &pipeline))
        refuse(pipeline, error);
    return pipeline;
}

static void build_pipeline(const compiler *job, gml_pipeline *pipeline, const gml_shader *shader, uint32_t lanes) {
    gml_error error;
    memcpy(pipeline->workgroup, shader->workgroup, sizeof pipeline->workgroup);
    pipeline->declared_shared_bytes = shader->shared_bytes;
    pipeline->lanes = lanes;
    gml_kernel *kernel = gml_kernel_create(job->gpu, shader, lanes, &error);
    if (!kernel) {
        refuse(pipeline, &error);
        return;
    }
    pipeline->status = GML_OK;
    pipeline->lanes = lanes ? lanes : gml_kernel_compiled_lanes(kernel);
    pipeline->statistics = gml_params_copy(&pipeline->arena, gml_kernel_statistics(kernel));
    const size_t bytes = 4 * shader->word_count;
    if (job->desc->keeps_spirv)
        pipeline->spirv = (gml_bytes){gml_arena_copy(&pipeline->arena, shader->words, bytes), bytes};
    pipeline->kernel = kernel;
}

static gml_pipeline *find_pipeline(compiler *job, const gml_case *c, const gml_dispatch_desc *dispatch) {
    gml_error error;
    const gml_shader *shader = c->compiler.compile(c->compiler.context, c->point, dispatch, &error);
    if (!shader)
        return refused_pipeline(job, &error);
    /* Not the shader's own hash, which is from before its constants were set. */
    uint64_t key = gml_hash(hash_text(GML_HASH_START, shader->entry), shader->words, 4 * shader->word_count);
    key = GML_HASH(GML_HASH(key, dispatch->subgroup_size), job->is_robust);
    gml_pipeline *pipeline = NULL;
    if (claim_pipeline(job, key, &pipeline))
        build_pipeline(job, pipeline, shader, dispatch->subgroup_size);
    return pipeline;
}

/* ---- One case ---- */

static void add_use(gml_compiled_case *compiled, const gml_case *c, const char *shader, size_t choice,
                    gml_pipeline *pipeline, uint32_t pick) {
    for (size_t i = 0; i < compiled->use_count; i++)
        if (compiled->uses[i].pipeline == pipeline && compiled->uses[i].choice == choice &&
            compiled->uses[i].pick == pick)
            return;
    gml_arena *arena = &compiled->result->arena;
    gml_pipeline_use use = {gml_arena_format(arena, "%s", gml_path_shown(shader)), pipeline, choice, pick};
    const gml_candidate *shape = choice ? &c->choices[choice - 1].shapes[pick] : NULL;
    for (size_t i = 0; shape && i < GML_MAX_SHAPE_VALUES && shape->names[i]; i++)
        *GML_APPEND(arena, use.shape.items, use.shape.count) =
            (gml_param){gml_arena_format(arena, "%s", shape->names[i]), {.number = shape->values[i]}};
    *GML_APPEND(arena, compiled->uses, compiled->use_count) = use;
}

/* As gml_pipeline_use counts it. */
static size_t choice_of(const gml_case *c, size_t step) {
    size_t choice = c->choice_count;
    while (choice && !gml_runs_choice(c, step, &c->choices[choice - 1]))
        choice--;
    return choice;
}

static void add_dispatches(compiler *job, gml_compiled_case *compiled, const gml_case *c) {
    for (size_t step = 0; step < c->step_count; step++) {
        if (c->steps[step].kind != GML_STEP_DISPATCH)
            continue;
        gml_pipeline *pipeline = find_pipeline(job, c, &c->steps[step].dispatch);
        const size_t choice = choice_of(c, step);
        add_use(compiled, c, c->steps[step].dispatch.shader, choice, pipeline,
                choice ? GML_MIN(c->point->picks[choice - 1], c->choices[choice - 1].count - 1) : 0);
    }
}

static gml_case *describe(const compiler *job, const gml_result *result, const gml_point *point) {
    gml_case *c = gml_case_create(point, gml_gpu_device(job->gpu), gml_kernels_compiler(job->shaders));
    (job->desc->describe ? job->desc->describe : result->planned.describe)(c);
    return c;
}

/* Each tuned kernel goes through its candidates, while the others keep their first with which the case can run. */
static void compile_case(compiler *job, gml_compiled_case *compiled) {
    gml_point usual = compiled->result->planned.point;
    gml_case *c = describe(job, compiled->result, &usual);
    if (!c->problem.text[0])
        add_dispatches(job, compiled, c);
    for (size_t choice = 0; choice < c->choice_count; choice++) {
        for (uint32_t pick = 0; pick < c->choices[choice].count; pick++) {
            gml_point point = usual;
            point.picks[choice] = pick;
            gml_case *with = describe(job, compiled->result, &point);
            if (with->problem.text[0])
                add_use(compiled, c, c->choices[choice].shader, choice + 1, refused_pipeline(job, &with->problem),
                        pick);
            else
                add_dispatches(job, compiled, with);
            if (c->problem.text[0] && !with->problem.text[0]) {
                gml_case_destroy(c);
                usual = point;
                c = describe(job, compiled->result, &usual);
            }
            gml_case_destroy(with);
        }
    }
    compiled->result->status = GML_OK;
    if (c->problem.text[0])
        gml_result_stop(compiled->result, &c->problem);
    else if (c->fallback)
        compiled->fallback = gml_arena_format(&compiled->result->arena, "%s", c->fallback);
    gml_case_destroy(c);
}

static void compile_cases(void *context, size_t first, size_t count) {
    compiler *job = context;
    for (size_t i = first; i < first + count && gml_gpu_may_go_on(job->gpu, &(gml_error){0}); i++) {
        compile_case(job, &job->batch[i]);
        gml_monitor_lock(job->monitor);
        if (job->desc->case_ends)
            job->desc->case_ends(job->desc->context, job->compilation->case_count);
        gml_monitor_unlock(job->monitor);
    }
}

static bool has_alternative(const gml_compiled_case *compiled, const gml_pipeline_use *use) {
    for (size_t i = 0; use->choice && i < compiled->use_count; i++)
        if (compiled->uses[i].choice == use->choice && compiled->uses[i].pipeline->status == GML_OK)
            return true;
    return false;
}

static void judge(gml_compiled_case *compiled) {
    gml_result *result = compiled->result;
    for (size_t i = 0; i < compiled->use_count; i++) {
        const gml_pipeline *pipeline = compiled->uses[i].pipeline;
        if (pipeline->status > result->status &&
            (pipeline->status == GML_FAILED || !has_alternative(compiled, &compiled->uses[i]))) {
            result->status = pipeline->status;
            result->reason = pipeline->reason;
        }
    }
}

/* ---- The plan ---- */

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

static void close_device(compiler *job) {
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
static bool is_robust(const compiler *job, const gml_compiled_case *compiled) {
    return gml_allows_stray_reads(compiled->result->experiment, job->desc->allow_stray_reads);
}

static bool open_device(compiler *job, bool robust, gml_error *error) {
    if (job->gpu && robust == job->is_robust)
        return true;
    close_device(job);
    job->is_robust = robust;
    job->gpu = gml_gpu_create(job->desc->vulkan, job->desc->device_index, GML_QUEUE_COMPUTE, false, robust, error);
    job->shaders = job->gpu ? gml_kernels_create(job->gpu, job->desc->builtin_shader_dir) : NULL;
    return job->gpu != NULL;
}

/* Not one by one: RADV would allocate its memory for code anew each time, and AMD's shim never gets any back. */
static void destroy_kernels(const gml_compilation *all, size_t first) {
    for (size_t i = first; i < all->pipeline_count; i++) {
        gml_kernel_destroy(all->pipelines[i]->kernel);
        all->pipelines[i]->kernel = NULL;
    }
}

static bool compile_all(compiler *job, gml_error *error) {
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
    compiler job = {compilation, desc, .monitor = gml_monitor_create()};
    const bool ok = compile_all(&job, error);
    close_device(&job);
    gml_monitor_destroy(job.monitor);
    order_pipelines(compilation);
    for (size_t i = 0; i < compilation->case_count; i++)
        judge(&compilation->cases[i]);
    return ok;
}

void gml_compilation_destroy(gml_compilation *compilation) {
    for (size_t i = 0; i < compilation->pipeline_count; i++)
        gml_arena_free(&compilation->pipelines[i]->arena);
    gml_run_destroy(&compilation->run);
}
