/* Before a user's shader runs as it is, a copy runs that checks each access and skips those out of range. If the copy
   cannot follow them all, that run is on a second device object with robust buffer access, with a guard zone behind
   each buffer, which shows at least the writes just past an end. */
#include "execute/logged.h"
#include "verify/checks.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NOTES 8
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
    if (!zone.bytes)
        return true;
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

static void add_note(gml_verdict *verdict, const char *note) {
    for (size_t i = 0; i < verdict->bounds_note_count; i++)
        if (strcmp(verdict->bounds_notes[i], note) == 0)
            return;
    if (verdict->bounds_note_count < MOST_NOTES)
        *GML_APPEND(&verdict->arena, verdict->bounds_notes, verdict->bounds_note_count) =
            gml_arena_format(&verdict->arena, "%s", note);
}

static bool follows_everything(gml_logged *run, gml_verdict *verdict) {
    const size_t before = verdict->bounds_note_count;
    for (size_t i = 0; i < run->bound.c->step_count; i++)
        if (run->why_not[i])
            add_note(verdict, gml_arena_format(&run->arena, "only guard zones checked it, since %s", run->why_not[i]));
    for (size_t i = 0; i < run->log_count; i++)
        for (size_t j = 0; j < run->logs[i].copy->access_count; j++) {
            const gml_access *access = &run->logs[i].copy->accesses[j];
            if (access->unchecked)
                add_note(verdict,
                         gml_arena_format(&run->arena, "%s: only guard zones checked %s",
                                          gml_position_text(&run->arena, access->position), access->unchecked));
        }
    return verdict->bounds_note_count == before;
}

static bool may_stray(gml_arena *arena, const gml_access *access, const char *stray, const gml_verify_desc *desc,
                      gml_verdict *verdict, gml_error *error) {
    const char *fact = gml_arena_format(arena, "%s: the shader %s", gml_position_text(arena, access->position), stray);
    if (access->space == GML_SPACE_IMAGE || (desc->allows_stray_reads && !access->writes && !access->by_address)) {
        add_note(verdict, fact);
        return true;
    }
    if (access->writes)
        return GML_FAIL(error, "%s; check its bounds test and the 'count'", fact);
    if (access->by_address)
        return GML_FAIL(error, "%s; no setting allows that by address, where robust buffer access does not help", fact);
    return GML_FAIL(error, "%s; if that value is never used, set 'allow_stray_reads' in the experiment%s%s", fact,
                    desc->stray_reads_setting ? ", or give " : "",
                    desc->stray_reads_setting ? desc->stray_reads_setting : "");
}

/* Writes come first: allowing the reads would not help then. */
static bool has_no_strays(gml_logged *run, const gml_verify_desc *desc, gml_verdict *verdict, gml_error *error) {
    for (int writes = 1; writes >= 0; writes--)
        for (size_t i = 0; i < run->log_count; i++)
            for (size_t j = 0; j < run->logs[i].copy->access_count; j++) {
                const gml_access *access = &run->logs[i].copy->accesses[j];
                const char *stray = access->writes == writes ? gml_logged_stray(run, &run->logs[i], j) : NULL;
                if (stray && !may_stray(&run->arena, access, stray, desc, verdict, error))
                    return false;
            }
    return true;
}

/* A quick run fails without a cause if it met anything graver than `passed_over`. */
static bool stays_in_bounds(gml_logged *run, uint32_t passed_over, const gml_verify_desc *desc, gml_verdict *verdict,
                            gml_error *error) {
    gml_bound *bound = &run->bound;
    const gml_case *c = bound->c;
    uint64_t *before = verdict->initial_digests =
        gml_arena_allocate(&verdict->arena, c->resource_count, sizeof *before);
    uint64_t *after = verdict->second_digests = gml_arena_allocate(&verdict->arena, c->resource_count, sizeof *after);
    bool ok = gml_reset(bound, GML_SECOND_POISON, error) &&
              (!bound->context->desc.guard_zone_bytes || fill_guard_zones(bound, error)) &&
              gml_digest(bound, is_input_or_output, before, error) && gml_logged_run(run, error) &&
              (run->kind == GML_QUICK_COPY ? gml_logged_gravest(run) <= passed_over
                                           : has_no_strays(run, desc, verdict, error)) &&
              gml_digest(bound, is_input_or_output, after, error);
    for (size_t i = 0; ok && i < c->resource_count; i++)
        ok = guard_zone_is_intact(bound, i, error) &&
             (before[i] == after[i] || !gml_is_constant(&c->resources[i]) ||
              GML_FAIL(error,
                       "the shader changes the input %s; mark it as 'output' or 'scratch', so that it is restored "
                       "before each run",
                       c->resources[i].name));
    if (!ok)
        gml_memory_forget_contents(&bound->context->memory);
    return ok;
}

/* Takes over the quick copies' run. Only if that meets a stray access are the copies built that say where it is. */
static bool check(const gml_verifier *verifier, const gml_bound *bound, gml_logged *run, const gml_verify_desc *desc,
                  gml_verdict *verdict, gml_error *error) {
    const uint32_t harmless = desc->allows_stray_reads ? GML_STRAY_READ : GML_STRAY_TEXEL;
    gml_error cause = {0};
    bool ok = stays_in_bounds(run, verifier->omits_notes ? harmless : 0, desc, verdict, &cause);
    if (!ok && !cause.text[0]) {
        gml_logged_close(run);
        gml_logged_open(run, bound, GML_CHECKING_COPY);
        for (size_t i = 0; i < bound->c->step_count && !bound->context->desc.guard_zone_bytes; i++)
            if (run->why_not[i])
                gml_error_set(&cause, false, "the shader makes an access out of range, and %s", run->why_not[i]);
        ok = !cause.text[0] && stays_in_bounds(run, 0, desc, verdict, &cause);
    }
    gml_logged_close(run);
    if (!ok)
        *error = cause;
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

static bool check_with_guard_zones(gml_verifier *verifier, gml_case *c, const gml_verify_desc *desc,
                                   gml_verdict *verdict, gml_error *error) {
    gml_context *context = robust_context(verifier, error);
    gml_bound *bound = context ? gml_bind(context, c, error) : NULL;
    if (!bound)
        return false;
    gml_logged run;
    gml_logged_open(&run, bound, GML_QUICK_COPY);
    const bool ok = check(verifier, bound, &run, desc, verdict, error);
    gml_release(bound);
    gml_arrays_trim(&context->arrays, 0);
    return ok;
}

bool gml_check_bounds(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                      gml_error *error) {
    gml_logged run;
    gml_logged_open(&run, bound, GML_QUICK_COPY);
    verdict->bounds = follows_everything(&run, verdict) ? GML_BOUNDS_CHECKED : GML_BOUNDS_BY_GUARD_ZONES;
    if (verdict->bounds == GML_BOUNDS_CHECKED)
        return check(verifier, bound, &run, desc, verdict, error);
    gml_logged_close(&run);
    return check_with_guard_zones(verifier, bound->c, desc, verdict, error);
}
