/* Holds outputs against the references that the CPU computes, chunk by chunk, so that neither need exist whole. */
#include "base/os.h"
#include "base/parallel.h"
#include "verify/checks.h"

#include <math.h>
#include <stdlib.h>

#define BLOCK_BYTES (32 * GML_KIB) /* stays in a core's cache */

typedef struct comparison {
    const gml_resource_desc *output;
    gml_array_reader expected;
    gml_error *error;
    size_t first; /* of the chunk */
    const char *elements;
    gml_monitor *lock; /* of what follows */
    size_t mismatch;   /* the first such scalar */
    double largest_error;
} comparison;

static void compare_block(void *context, size_t first, size_t count) {
    comparison *job = context;
    const gml_array *array = job->expected.array;
    const gml_type type = array->desc.type;
    uint64_t room[BLOCK_BYTES / sizeof(uint64_t)];
    const char *want = gml_array_read(&job->expected, job->first + first, count, room);
    const char *got = job->elements + first * array->element_bytes;
    double largest_error = 0;
    size_t scalars = count * array->desc.width;
    size_t index = gml_first_mismatch(type, job->output->tolerance, got, want, scalars, &largest_error);
    if (index == scalars && largest_error == 0)
        return;
    size_t position = (job->first + first) * array->desc.width + index;
    gml_monitor_lock(job->lock);
    job->largest_error = fmax(job->largest_error, largest_error);
    if (index < scalars && position < job->mismatch) {
        job->mismatch = position;
        gml_error_set(job->error, false, "in %s, value %zu is %s, expected %s", job->output->name, position,
                      gml_scalar_label(type, got + index * gml_type_bytes(type)).text,
                      gml_scalar_label(type, want + index * gml_type_bytes(type)).text);
    }
    gml_monitor_unlock(job->lock);
}

static bool compare_chunk(void *context, size_t first, size_t count, const void *elements) {
    comparison *job = context;
    job->first = first;
    job->elements = elements;
    gml_parallel_for(count, BLOCK_BYTES / job->expected.array->element_bytes, compare_block, job);
    return job->mismatch == SIZE_MAX;
}

static bool meets_expectation(gml_verifier *verifier, const gml_resource_desc *output, gml_view view, uint64_t digest,
                              double *largest_error, gml_error *error) {
    const gml_array *expect = output->expect;
    uint64_t key = GML_HASH(GML_HASH(expect->key, output->tolerance), digest);
    if (!gml_find_passed(verifier, key)) {
        comparison job = {output, .error = error, .lock = gml_monitor_create(), .mismatch = SIZE_MAX};
        bool ok = gml_arrays_open(&verifier->context->arrays, expect, &job.expected, error) &&
                  gml_staging_download(&verifier->context->staging, view, expect->desc.count, expect->element_bytes,
                                       compare_chunk, &job, error);
        gml_monitor_destroy(job.lock);
        if (!ok)
            return false;
        gml_note_passed(verifier, (gml_passed){key, job.largest_error});
    }
    *largest_error = fmax(*largest_error, gml_find_passed(verifier, key)->largest_error);
    return true;
}

static bool run_inspection(gml_bound *bound, const gml_inspect_desc *desc, gml_error *error) {
    gml_inspection inspection = {.c = bound->c, .error = error};
    bool ok = gml_arrays_gather(&bound->context->arrays, desc->args, desc->from, &inspection.in, error);
    for (size_t i = 0; ok && i < GML_MAX_SLOTS && desc->slots[i].id; i++)
        ok = (inspection.slots[i] = gml_fetch(bound->context, gml_bound_view(bound, desc->slots[i]), error)) != NULL;
    ok = ok && desc->run(&inspection);
    for (size_t i = 0; i < GML_MAX_SLOTS; i++)
        free((void *)inspection.slots[i]);
    return ok;
}

static bool passes_inspection(gml_verifier *verifier, gml_bound *bound, const gml_inspect_desc *desc,
                              const uint64_t *digests, gml_error *error) {
    if (desc->check == GML_CHECK_NONE)
        return !bound->in_first_run || run_inspection(bound, desc, error);
    uint64_t key = gml_recipe_key((gml_bytes)GML_BYTES(desc->run), desc->args, desc->from);
    for (size_t i = 0; i < GML_MAX_SLOTS && desc->slots[i].id; i++) {
        const uint64_t seen[] = {digests[desc->slots[i].id - 1], desc->slots[i].offset, desc->slots[i].bytes};
        key = GML_HASH(key, seen);
    }
    if (!gml_find_passed(verifier, key) && !run_inspection(bound, desc, error))
        return false;
    gml_note_passed(verifier, (gml_passed){key});
    return true;
}

bool gml_check_expected(gml_verifier *verifier, gml_bound *bound, const uint64_t *digests, gml_verdict *verdict,
                        gml_error *error) {
    const gml_case *c = bound->c;
    bool ok = true;
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = !c->resources[i].expect || meets_expectation(verifier, &c->resources[i], bound->resources[i].view,
                                                          digests[i], &verdict->largest_error, error);
    for (size_t i = 0; ok && i < c->inspection_count; i++)
        ok = passes_inspection(verifier, bound, &c->inspections[i], digests, error);
    return ok;
}
