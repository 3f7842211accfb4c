/* Before a foreign shader is timed, it runs once where a stray access does no harm: on a second device object with
   robust buffer access, with a guard zone behind each buffer. */
#include "measure/trial.h"

#include <stdlib.h>

#define GUARD_WORD 0x7ffa7ffcU

static gml_view guard_zone(const gml_trial *trial, size_t index) {
    gml_view view = trial->resources[index].view;
    return (gml_view){view.buffer, view.bytes, .bytes = gml_trial_guard_bytes(trial, view.bytes)};
}

uint64_t gml_trial_guard_bytes(const gml_trial *trial, uint64_t bytes) {
    uint64_t room = trial->engine->device->max_buffer_bytes - bytes;
    return trial->engine->guards_bounds ? GML_MIN(room, 64 * GML_KIB) : 0;
}

static bool fill_guards(gml_trial *trial) {
    gml_commands_begin(trial->engine->commands, 0);
    for (size_t i = 0; i < trial->c->resource_count; i++)
        if (guard_zone(trial, i).bytes)
            gml_record_fill(trial->engine->commands, guard_zone(trial, i), GUARD_WORD);
    return gml_commands_run(trial->engine->commands, trial->error);
}

static bool guard_is_intact(gml_trial *trial, size_t index) {
    const gml_resource_desc *resource = &trial->c->resources[index];
    gml_view zone = guard_zone(trial, index);
    uint32_t *words = gml_allocate(zone.bytes, 1);
    bool ok = gml_staging_fetch(&trial->engine->staging, zone, words, trial->error);
    for (size_t i = 0; ok && i < zone.bytes / 4; i++)
        ok = words[i] == GUARD_WORD ||
             GML_FAIL(
                 trial->error,
                 "the shader writes past the end of %s, at byte %llu of %llu; check its bounds test and the 'count'",
                 resource->name, (unsigned long long)(zone.offset + 4 * i), (unsigned long long)resource->bytes);
    free(words);
    return ok;
}

bool gml_trial_stays_in_bounds(gml_trial *trial) {
    gml_case *c = trial->c;
    uint64_t *before = gml_arena_allocate(&c->arena, c->resource_count, sizeof *before);
    uint64_t *after = gml_arena_allocate(&c->arena, c->resource_count, sizeof *after);
    bool ok = fill_guards(trial) && gml_trial_digest(trial, gml_is_constant, before) &&
              gml_trial_run_first(trial, &(double){0}) && gml_trial_digest(trial, gml_is_constant, after);
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = guard_is_intact(trial, i) &&
             (before[i] == after[i] || GML_FAIL(trial->error,
                                                "the shader changes the input %s; mark it as 'output' or 'scratch', so "
                                                "that it is restored before each run",
                                                c->resources[i].name));
    return ok;
}

gml_engine *gml_engine_twin(gml_engine *engine, gml_error *error) {
    if (engine->twin)
        return engine->twin;
    if (!engine->twin_gpu)
        engine->twin_gpu = gml_gpu_create_robust_twin(engine->desc.gpu, error);
    if (engine->twin_gpu)
        engine->twin = gml_engine_create(&(gml_engine_desc){engine->desc.vulkan, engine->twin_gpu,
                                                            engine->desc.builtin_shader_dir, engine->desc.sampling},
                                         error);
    if (engine->twin)
        engine->twin->guards_bounds = true;
    return engine->twin;
}
