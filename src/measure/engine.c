#include "base/os.h"
#include "base/parallel.h"
#include "measure/trial.h"

#include <stdlib.h>
#include <string.h>

static bool start_keeper(gml_engine *engine, gml_error *error) {
    const gml_launch idle = gml_chore_spin(&engine->chores, GML_SPIN_IDLE);
    const gml_launch load = gml_chore_spin(&engine->chores, GML_SPIN_LOAD);
    engine->keeper = gml_keeper_start(engine->desc.gpu, &idle, &load, error);
    gml_keeper_load(engine->keeper, GML_GUARD_LOAD_NS);
    engine->load_end_ns = gml_os_now_ns() + GML_GUARD_LOAD_NS;
    gml_parallel_spare_one_core(); /* drivers spin while they wait */
    return engine->keeper != NULL;
}

gml_engine *gml_engine_create(const gml_engine_desc *desc, gml_error *error) {
    gml_engine *engine = gml_allocate(1, sizeof *engine);
    engine->desc = *desc;
    engine->device = gml_gpu_device(desc->gpu);
    engine->kernels = gml_kernels_create(desc->gpu, desc->builtin_shader_dir);
    engine->pool.gpu = desc->gpu;
    engine->commands = gml_commands_create(desc->gpu, GML_QUEUE_MAIN, error);
    if (engine->commands &&
        gml_chores_create(&engine->chores, desc->gpu, engine->kernels, desc->builtin_shader_dir, error) &&
        gml_engine_test_stamps(engine, error) && (!desc->guard_clock || start_keeper(engine, error)) &&
        gml_staging_create(&engine->staging, desc->gpu, error))
        return engine;
    gml_engine_destroy(engine);
    return NULL;
}

void gml_engine_destroy(gml_engine *engine) {
    if (!engine)
        return;
    gml_keeper_stop(engine->keeper);
    gml_engine_destroy(engine->twin);
    gml_gpu_destroy(engine->twin_gpu);
    for (size_t queue = 0; queue < GML_QUEUE_COUNT; queue++)
        for (size_t i = 0; i < engine->spare_commands[queue].count; i++)
            gml_commands_destroy(engine->spare_commands[queue].items[i]);
    gml_commands_destroy(engine->commands);
    gml_staging_destroy(&engine->staging);
    gml_slab_destroy(&engine->slab);
    gml_pool_destroy(&engine->pool);
    gml_chores_destroy(&engine->chores);
    gml_kernels_destroy(engine->kernels);
    gml_arrays_trim(&engine->arrays, 0);
    gml_arena_free(&engine->arena);
    free(engine);
}

gml_commands *gml_engine_commands(gml_engine *engine, gml_queue queue, size_t index, gml_error *error) {
    gml_commands_list *list = &engine->spare_commands[queue];
    if (gml_gpu_left_queue_closed(engine->desc.gpu, queue)) {
        gml_error_set(error, true, "it needs --queue %s", gml_queue_name(queue));
        return NULL;
    }
    while (list->count <= index) {
        gml_commands *commands = gml_commands_create(engine->desc.gpu, queue, error);
        if (!commands)
            return NULL;
        *GML_APPEND(&engine->arena, list->items, list->count) = commands;
    }
    return list->items[index];
}

gml_case *gml_engine_describe(gml_engine *engine, const gml_point *point, gml_describe_fn describe) {
    gml_case *c = gml_case_create(point, engine->device, gml_kernels_compiler(engine->kernels));
    describe(c);
    return c;
}

void gml_engine_foresee(gml_engine *engine, const gml_case *c) {
    for (size_t i = 0; i < c->step_count && !c->problem.text[0]; i++)
        if (c->steps[i].kind == GML_STEP_DISPATCH)
            gml_kernels_request(engine->kernels, c->point, &c->steps[i].dispatch);
}

bool gml_engine_had_company(gml_engine *engine) {
    engine->had_company = engine->had_company || gml_os_another_process_announced();
    return engine->had_company;
}

bool gml_engine_outran(const gml_engine *engine, gml_clocks clocks) {
    return !gml_guard_accepts(&engine->guard, clocks);
}

bool gml_trial_carries_on(gml_trial *trial) { return !gml_os_interrupted() || GML_FAIL(trial->error, GML_INTERRUPTED); }

/* Logs a finished phase, and passes its outcome on. */
static bool phase(const gml_trial *trial, const char *name, bool ok, double *since_ns) {
    double now = gml_os_now_ns();
    if (trial->engine->desc.verbose)
        gml_log("  %-14s %s%s", name, gml_format_time(now - *since_ns).text, ok ? "" : ", and stopped");
    *since_ns = now;
    return ok;
}

static bool run_trial(gml_trial *trial) {
    double since = gml_os_now_ns();
    if (!phase(trial, "prepare", gml_trial_prepare(trial), &since))
        return false;
    double run_ns = 0;
    trial->first_run = true;
    if (!phase(trial, "set up", gml_trial_set_up(trial), &since) ||
        !phase(trial, "first run", gml_trial_run_first(trial, &run_ns), &since) ||
        !phase(trial, "verify", gml_trial_verify(trial), &since))
        return false;
    if (trial->sampling.rehearsal)
        return true;
    trial->first_run = false;
    return phase(trial, "sample", gml_trial_sample(trial, run_ns), &since) &&
           phase(trial, "verify again", gml_trial_verify(trial), &since) && gml_trial_time_stages(trial);
}

void gml_engine_try(gml_engine *engine, gml_case *c, gml_sampling sampling, gml_seams seams, gml_result *result) {
    double start = gml_os_now_ns();
    gml_arena_free(&result->arena);
    *result = (gml_result){0};
    gml_error error = {0};
    gml_trial trial = {
        .engine = engine, .c = c, .sampling = sampling, .seams = seams, .result = result, .error = &error};
    gml_trial_summarise_case(&trial);
    bool ok = run_trial(&trial);
    if (ok) {
        gml_trial_summarise_dispatches(&trial);
        gml_trial_summarise_take(&trial);
    }
    gml_trial_tear_down(&trial, ok);
    if (gml_vulkan_take_validation_error(engine->desc.vulkan, &error))
        ok = false;

    result->status = GML_OK;
    if (!ok) {
        result->status = error.unsupported ? GML_SKIPPED : GML_FAILED;
        result->reason = gml_arena_format(&result->arena, "%s", error.text);
        result->sample_count = result->take_count = result->output_count = result->stages_ns.count = 0;
        result->clocks = (gml_clocks){0};
    }
    result->work = c->work;
    result->metrics = gml_params_copy(&result->arena, c->metrics);
    result->elapsed_ns = gml_os_now_ns() - start;
}

bool gml_engine_rehearse(gml_engine *engine, gml_case *c) {
    if (gml_os_now_ns() >= engine->load_end_ns || gml_os_interrupted())
        return false;
    gml_result result = {0};
    gml_engine_try(engine, c, (gml_sampling){.watchdog_ns = engine->desc.sampling.watchdog_ns, .rehearsal = true},
                   (gml_seams){0}, &result);
    gml_arena_free(&result.arena);
    return true;
}

void gml_engine_measure(gml_engine *engine, gml_case *c, double rival_ns, gml_result *result) {
    gml_sampling sampling = engine->desc.sampling;
    sampling.rival_ns = rival_ns;
    gml_engine_try(engine, c, sampling, engine->desc.seams, result);
    if (result->status == GML_FAILED && strcmp(result->reason, GML_INTERRUPTED) == 0)
        result->status = GML_NOT_RUN;
}

void gml_engine_profile(gml_engine *engine, gml_case *c, const char *label, gml_result *result) {
    gml_engine_try(engine, c, (gml_sampling){.rehearsal = true, .label = label}, engine->desc.seams, result);
}
