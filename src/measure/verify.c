/* Checks the outputs against the CPU's references. The device digests each output first: bits that the CPU has
   passed once for the same expectation need not cross the bus again. */
#include "base/os.h"
#include "measure/compare.h"
#include "measure/trial.h"

#include <stdlib.h>

static bool was_verified(const gml_engine *engine, uint64_t key) {
    for (size_t i = engine->verified_count; i > 0; i--)
        if (engine->verified[i - 1] == key)
            return true;
    return false;
}

static void note_verified(gml_engine *engine, uint64_t key) {
    *GML_APPEND(&engine->arena, engine->verified, engine->verified_count) = key;
}

static bool copy_images_out(gml_trial *trial) {
    gml_commands *commands = NULL;
    for (size_t i = 0; i < trial->c->resource_count; i++) {
        if (!trial->resources[i].view.image || !gml_is_output(&trial->c->resources[i]))
            continue;
        if (!commands)
            gml_commands_begin(commands = trial->engine->commands, 0);
        gml_record_image_store(commands, trial->resources[i].view);
    }
    return !commands || gml_commands_run(commands, trial->error);
}

bool gml_trial_digest(gml_trial *trial, bool (*wanted)(const gml_resource_desc *), uint64_t *digests) {
    gml_engine *engine = trial->engine;
    const gml_case *c = trial->c;
    gml_view sums = {.bytes = c->resource_count * sizeof *digests};
    sums.buffer = gml_pool_lend(&engine->pool, sums.bytes, GML_DEVICE_LOCAL, 0, NULL, trial->error);
    if (!sums.buffer)
        return false;
    gml_commands_begin(engine->commands, 0);
    gml_record_fill(engine->commands, sums, 0);
    for (uint32_t i = 0; i < c->resource_count; i++) {
        if (!wanted(&c->resources[i]))
            continue;
        if (trial->seams.before_verifying)
            trial->seams.before_verifying(engine->desc.gpu, c, i, trial->resources[i].view, trial->first_run);
        gml_record_barrier(engine->commands, GML_SCOPE_ALL);
        gml_chore_digest(&engine->chores, engine->commands, trial->resources[i].view, sums, i);
    }
    return gml_commands_run(engine->commands, trial->error) &&
           gml_staging_fetch(&engine->staging, sums, digests, trial->error);
}

typedef struct expectation {
    const gml_resource_desc *output;
    gml_array_reader reader;
    gml_error *error;
} expectation;

static bool compare_chunk(void *context, size_t first, size_t count, const void *elements) {
    expectation *job = context;
    return gml_compare(&job->reader, job->output->tolerance, first, count, elements, job->error) ||
           GML_FAIL(job->error, "in %s, %s", job->output->name, job->error->text);
}

static bool meets_expectation(gml_trial *trial, const gml_resource_desc *output, gml_view view, uint64_t digest) {
    gml_engine *engine = trial->engine;
    const gml_array *expect = output->expect;
    uint64_t key = GML_HASH(GML_HASH(expect->key, output->tolerance), digest);
    if (was_verified(engine, key))
        return true;
    expectation job = {output, .error = trial->error};
    if (!gml_arrays_open(&engine->arrays, expect, &job.reader, trial->error) ||
        !gml_staging_download(&engine->staging, view, expect->desc.count, expect->element_bytes, compare_chunk, &job,
                              trial->error))
        return false;
    note_verified(engine, key);
    return true;
}

static bool run_inspection(gml_trial *trial, const gml_inspect_desc *desc) {
    gml_inspection inspection = {.c = trial->c, .error = trial->error};
    void *copies[GML_MAX_SLOTS] = {0};
    bool ok = gml_arrays_gather(&trial->engine->arrays, desc->args, desc->from, &inspection.in, trial->error);
    for (size_t i = 0; ok && i < GML_MAX_SLOTS && desc->slots[i].id; i++) {
        inspection.slots[i] = copies[i] = gml_os_allocate_large(desc->slots[i].bytes);
        ok = copies[i] ? gml_staging_fetch(&trial->engine->staging, gml_trial_view(trial, desc->slots[i]), copies[i],
                                           trial->error)
                       : GML_UNSUPPORTED(trial->error, "the host has no memory for a copy of an output");
    }
    ok = ok && desc->run(&inspection);
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        free(copies[i]);
    return ok;
}

static bool passes_inspection(gml_trial *trial, const gml_inspect_desc *desc, const uint64_t *digests) {
    if (desc->check == GML_CHECK_NONE)
        return !trial->first_run || run_inspection(trial, desc);
    uint64_t key = gml_recipe_key((gml_bytes)GML_BYTES(desc->run), desc->args, desc->from);
    for (size_t i = 0; i < GML_MAX_SLOTS && desc->slots[i].id; i++) {
        const uint64_t seen[] = {digests[desc->slots[i].id - 1], desc->slots[i].offset, desc->slots[i].bytes};
        key = GML_HASH(key, seen);
    }
    if (was_verified(trial->engine, key))
        return true;
    if (!run_inspection(trial, desc))
        return false;
    note_verified(trial->engine, key);
    return true;
}

static void note_digests(gml_trial *trial, const uint64_t *digests) {
    gml_result *result = trial->result;
    result->repeatable = true;
    for (size_t i = 0, output = 0; i < trial->c->resource_count; i++) {
        const gml_resource_desc *desc = &trial->c->resources[i];
        if (!gml_is_output(desc))
            continue;
        bool integers = desc->ordered_integers || (desc->expect && gml_type_kind(desc->expect->desc.type) != 'f');
        if (trial->first_run)
            *GML_APPEND(&result->arena, result->outputs, result->output_count) =
                (gml_output_record){gml_arena_format(&result->arena, "%s", desc->name), digests[i], integers};
        result->repeatable &= result->outputs[output++].digest == digests[i];
    }
}

bool gml_trial_verify(gml_trial *trial) {
    gml_case *c = trial->c;
    if (!c->resource_count)
        return true;
    uint64_t *digests = gml_arena_allocate(&c->arena, c->resource_count, sizeof *digests);
    if (!copy_images_out(trial) || !gml_trial_digest(trial, gml_is_output, digests))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok =
            !c->resources[i].expect || meets_expectation(trial, &c->resources[i], trial->resources[i].view, digests[i]);
    for (size_t i = 0; ok && i < c->inspection_count; i++)
        ok = passes_inspection(trial, &c->inspections[i], digests);
    if (ok)
        note_digests(trial, digests);
    else if (!trial->error->unsupported && !gml_gpu_is_lost(trial->engine->desc.gpu))
        gml_error_set(trial->error, false, "wrong result after the %s run: %s", trial->first_run ? "first" : "last",
                      trial->error->text);
    return ok;
}
