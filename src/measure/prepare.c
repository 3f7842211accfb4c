/* What must run before a case does. */
#include "base/os.h"
#include "measure/trial.h"

#include <stdlib.h>

static bool has_foreign_shader(const gml_case *c) {
    for (size_t i = 0; i < c->step_count; i++)
        if (c->steps[i].kind == GML_STEP_DISPATCH && c->steps[i].dispatch.foreign)
            return true;
    return false;
}

/* Sets a case up apart from any result, and lets `use` run it. */
static bool aside(gml_engine *engine, gml_case *c, bool (*use)(gml_trial *, const gml_case *), const gml_case *client,
                  gml_error *error) {
    gml_result result = {0};
    gml_trial trial = {.engine = engine,
                       .c = c,
                       .sampling.watchdog_ns = engine->desc.sampling.watchdog_ns,
                       .result = &result,
                       .error = error,
                       .first_run = true};
    gml_trial_summarise_case(&trial);
    bool ok = gml_trial_set_up(&trial) && use(&trial, client);
    gml_trial_tear_down(&trial, ok);
    gml_arena_free(&result.arena);
    return ok;
}

static bool check_bounds(gml_trial *trial, const gml_case *client) {
    (void)client;
    return gml_trial_stays_in_bounds(trial);
}

static bool is_safe_to_run(gml_engine *engine, gml_case *c, gml_error *error) {
    if (c->problem.text[0]) {
        *error = c->problem;
        return false;
    }
    if (!has_foreign_shader(c))
        return true;
    gml_engine *twin = gml_engine_twin(engine, error);
    return twin && aside(twin, c, check_bounds, NULL, error);
}

/* One that an inspection needs, that only the reference case can make, and that is not stored. */
static const gml_array *missing_reference(gml_engine *engine, const gml_case *c) {
    for (size_t i = 0; i < c->inspection_count; i++)
        for (size_t j = 0; j < GML_MAX_SOURCES && c->inspections[i].from[j]; j++) {
            const gml_array *array = c->inspections[i].from[j];
            if (!array->desc.make && !gml_arrays_find(&engine->arrays, array))
                return array;
        }
    return NULL;
}

static bool keep_outputs(gml_trial *trial, const gml_case *client) {
    gml_engine *engine = trial->engine;
    if (!gml_trial_run_first(trial, &(double){0}) || !gml_trial_verify(trial))
        return false;
    for (const gml_array *array = NULL; (array = missing_reference(engine, client));) {
        const gml_reference_args *args = array->desc.args.data;
        void *data = gml_os_allocate_large(gml_array_bytes(array));
        if (!data)
            return GML_UNSUPPORTED(trial->error, "the host has no memory for a copy of an output");
        if (!gml_staging_fetch(&engine->staging, trial->resources[args->resource_id - 1].view, data, trial->error)) {
            free(data);
            return false;
        }
        gml_arrays_store(&engine->arrays, array, data);
    }
    return true;
}

bool gml_trial_prepare(const gml_trial *trial) {
    gml_engine *engine = trial->engine;
    gml_case *c = trial->c;
    if (!is_safe_to_run(engine, c, trial->error))
        return false;
    if (!c->reference || (!c->reference->problem.text[0] && !missing_reference(engine, c)))
        return true;
    if (is_safe_to_run(engine, c->reference, trial->error) &&
        aside(engine, c->reference, keep_outputs, c, trial->error))
        return !missing_reference(engine, c) ||
               GML_UNSUPPORTED(trial->error, "the host cannot keep the baseline's outputs");
    gml_error_set(trial->error, trial->error->unsupported, "it cannot be checked without the baseline: %s",
                  trial->error->text);
    return false;
}
