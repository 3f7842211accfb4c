#include "run/case_compiling.h"

#include "base/file.h"
#include "base/os.h"

#include <string.h>

/* ---- Pipelines ---- */

static uint64_t hash_text(uint64_t key, const char *text) { return gml_hash(key, text, strlen(text) + 1); }

/* Gives whether it is new, and so the caller's to fill in. Others only point to it until the batch has ended. */
static bool claim_pipeline(gml_compiling *job, uint64_t key, gml_pipeline **found) {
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

static gml_pipeline *refused_pipeline(gml_compiling *job, const gml_error *error) {
    gml_pipeline *pipeline = NULL;
    if (claim_pipeline(job, hash_text(GML_HASH_START, error->text), &pipeline))
        refuse(pipeline, error);
    return pipeline;
}

static void build_pipeline(const gml_compiling *job, gml_pipeline *pipeline, const gml_shader *shader, uint32_t lanes) {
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

static gml_pipeline *find_pipeline(gml_compiling *job, const gml_case *c, const gml_dispatch_desc *dispatch) {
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

/* `listed` is NULL unless it is a candidate. */
static void add_use(gml_compiled_case *compiled, gml_pipeline_use use, const gml_open_choice *listed) {
    for (const gml_pipeline_use *known = compiled->uses; known && known < compiled->uses + compiled->use_count; known++)
        if (known->pipeline == use.pipeline && known->choice == use.choice && known->pick == use.pick)
            return;
    gml_arena *arena = &compiled->result->arena;
    use.shader = gml_arena_format(arena, "%s", gml_path_shown(use.shader));
    const gml_candidate *shape = listed ? &listed->shapes[use.pick] : NULL;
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

static void add_dispatches(gml_compiling *job, gml_compiled_case *compiled, const gml_case *c) {
    for (size_t step = 0; step < c->step_count; step++) {
        if (c->steps[step].kind != GML_STEP_DISPATCH)
            continue;
        gml_pipeline *pipeline = find_pipeline(job, c, &c->steps[step].dispatch);
        const size_t choice = choice_of(c, step);
        const gml_open_choice *listed = choice ? &c->choices[choice - 1] : NULL;
        const uint32_t pick = listed ? GML_MIN(c->point->picks[choice - 1], listed->count - 1) : 0;
        add_use(compiled, (gml_pipeline_use){c->steps[step].dispatch.shader, pipeline, choice, pick}, listed);
    }
}

/* It is listed even if the case has no such kernel with it. */
static void add_candidate(gml_compiling *job, gml_compiled_case *compiled, const gml_case *c,
                          const gml_open_choice *listed, size_t choice) {
    gml_error why = c->problem;
    if (!why.text[0]) {
        add_dispatches(job, compiled, c);
        for (size_t step = 0; step < c->step_count; step++)
            if (gml_runs_choice(c, step, listed))
                return;
        gml_error_set(&why, true, "the case does without this kernel");
    }
    const uint32_t pick = c->point->picks[choice - 1];
    add_use(compiled, (gml_pipeline_use){listed->shader, refused_pipeline(job, &why), choice, pick, true}, listed);
}

static gml_case *describe(const gml_compiling *job, const gml_result *result, const gml_point *point) {
    gml_case *c = gml_case_create(point, gml_gpu_device(job->gpu), gml_kernels_compiler(job->shaders));
    (job->desc->describe ? job->desc->describe : result->planned.describe)(c);
    return c;
}

/* Each tuned kernel goes through its candidates, while the others keep their first with which the case can run. */
void gml_compile_case(gml_compiling *job, gml_compiled_case *compiled) {
    gml_point usual = compiled->result->planned.point;
    gml_case *c = describe(job, compiled->result, &usual);
    if (!c->problem.text[0])
        add_dispatches(job, compiled, c);
    for (size_t choice = 0; choice < c->choice_count; choice++) {
        for (uint32_t pick = 0; pick < c->choices[choice].count; pick++) {
            gml_point point = usual;
            point.picks[choice] = (uint8_t)pick;
            gml_case *with = describe(job, compiled->result, &point);
            add_candidate(job, compiled, with, &c->choices[choice], choice + 1);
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

static bool can_be_spared(const gml_compiled_case *compiled, const gml_pipeline_use *use) {
    for (size_t i = 0; use->choice && i < compiled->use_count; i++)
        if (compiled->uses[i].choice == use->choice && compiled->uses[i].pipeline->status == GML_OK)
            return true;
    return use->is_never_dispatched;
}

void gml_judge_compiled_case(gml_compiled_case *compiled) {
    gml_result *result = compiled->result;
    for (size_t i = 0; i < compiled->use_count; i++) {
        const gml_pipeline *pipeline = compiled->uses[i].pipeline;
        if (pipeline->status > result->status &&
            (pipeline->status == GML_FAILED || !can_be_spared(compiled, &compiled->uses[i]))) {
            result->status = pipeline->status;
            result->reason = pipeline->reason;
        }
    }
}
