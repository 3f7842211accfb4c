/* Before a user's shader is timed, it runs once where a stray access does no harm: on a second device object with
   robust buffer access, with a guard zone behind each buffer. */
#include "verify/checks.h"

#include <stdlib.h>

#define GUARD_ZONE_WORD 0x7ffa7ffcU

static bool fill_guard_zones(gml_bound *bound, gml_error *error) {
    gml_commands_begin(bound->context->commands, 0);
    for (size_t i = 0; i < bound->c->resource_count; i++)
        if (gml_bound_guard_zone(bound, i).bytes)
            gml_record_fill(bound->context->commands, gml_bound_guard_zone(bound, i), GUARD_ZONE_WORD);
    return gml_commands_run(bound->context->commands, error);
}

static bool guard_zone_is_intact(gml_bound *bound, size_t index, gml_error *error) {
    const gml_resource_desc *resource = &bound->c->resources[index];
    gml_view zone = gml_bound_guard_zone(bound, index);
    uint32_t *words = gml_fetch(bound->context, zone, error);
    bool ok = words != NULL;
    for (size_t i = 0; ok && i < zone.bytes / 4; i++)
        ok = words[i] == GUARD_ZONE_WORD ||
             GML_FAIL(
                 error,
                 "the shader writes past the end of %s, at byte %llu of %llu; check its bounds test and the 'count'",
                 resource->name, (unsigned long long)(zone.offset + 4 * i), (unsigned long long)resource->bytes);
    free(words);
    return ok;
}

static bool is_input_or_output(const gml_resource_desc *resource) {
    return gml_is_constant(resource) || gml_is_output(resource);
}

static bool stays_in_bounds(gml_bound *bound, uint64_t *before, uint64_t *after, gml_error *error) {
    const gml_case *c = bound->c;
    bool ok = gml_reset(bound, GML_SECOND_POISON, error) && fill_guard_zones(bound, error) &&
              gml_digest(bound, is_input_or_output, before, error) && gml_run_first(bound, error) &&
              gml_digest(bound, is_input_or_output, after, error);
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = guard_zone_is_intact(bound, i, error) &&
             (before[i] == after[i] || !gml_is_constant(&c->resources[i]) ||
              GML_FAIL(error,
                       "the shader changes the input %s; mark it as 'output' or 'scratch', so that it is restored "
                       "before each run",
                       c->resources[i].name));
    return ok;
}

static gml_context *robust_context(gml_verifier *verifier, gml_error *error) {
    gml_context_desc desc = verifier->context->desc;
    if (!verifier->robust_gpu)
        verifier->robust_gpu = gml_gpu_create_robust(desc.gpu, error);
    desc.gpu = verifier->robust_gpu;
    desc.fixed_places = false;
    desc.guard_zone_bytes = 64 * GML_KIB;
    if (desc.gpu && !verifier->robust_context)
        verifier->robust_context = gml_context_create(&desc, error);
    return verifier->robust_context;
}

bool gml_check_bounds(gml_verifier *verifier, gml_case *c, gml_verdict *verdict, gml_error *error) {
    verdict->initial_digests = gml_arena_allocate(&verdict->arena, c->resource_count, sizeof(uint64_t));
    verdict->second_digests = gml_arena_allocate(&verdict->arena, c->resource_count, sizeof(uint64_t));
    gml_context *context = robust_context(verifier, error);
    gml_bound *bound = context ? gml_bind(context, c, error) : NULL;
    if (!bound)
        return false;
    bool ok = stays_in_bounds(bound, verdict->initial_digests, verdict->second_digests, error);
    if (!ok)
        gml_memory_forget_contents(&context->memory);
    gml_release(bound);
    gml_arrays_trim(&context->arrays, 0);
    return ok;
}
