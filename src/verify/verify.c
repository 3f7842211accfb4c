#include "verify/checks.h"

#include <stdlib.h>

void gml_verifier_destroy(gml_verifier *verifier) {
    gml_context_destroy(verifier->robust_context);
    gml_gpu_destroy(verifier->robust_gpu);
    free(verifier->passed);
}

static gml_check check_of_field(const gml_user_output *output, uint32_t field) {
    if (!output->expect[field])
        return GML_CHECK_NONE;
    bool is_exact = gml_field_is_exact(&output->layout.fields[field], &output->rules.fields[field]);
    return is_exact ? GML_CHECK_EXACT : GML_CHECK_TOLERANCE;
}

gml_check gml_described_check(const gml_case *c) {
    gml_check loosest = GML_CHECK_NONE;
    for (size_t i = 0; i < c->resource_count; i++)
        if (c->resources[i].expect)
            loosest = GML_MAX(loosest, c->resources[i].tolerance > 0 ? GML_CHECK_TOLERANCE : GML_CHECK_EXACT);
    for (size_t i = 0; i < c->inspection_count; i++)
        loosest = GML_MAX(loosest, c->inspections[i].check);
    for (size_t i = 0; i < c->user.output_count; i++)
        for (uint32_t f = 0; f < c->user.outputs[i].layout.field_count; f++)
            loosest = GML_MAX(loosest, check_of_field(&c->user.outputs[i], f));
    return loosest;
}

static gml_check check_of_resource(const gml_case *c, size_t resource, gml_check of_case) {
    for (size_t i = 0; i < c->user.output_count; i++) {
        const gml_user_output *output = &c->user.outputs[i];
        bool holds_it = output->counter.id == resource + 1;
        gml_check expected = GML_CHECK_NONE;
        for (uint32_t f = 0; f < output->layout.field_count; f++) {
            holds_it |= output->parts[f].id == resource + 1;
            expected = GML_MAX(expected, check_of_field(output, f));
        }
        if (holds_it)
            return expected == GML_CHECK_NONE && of_case == GML_CHECK_BASELINE && !output->unchecked ? of_case
                                                                                                     : expected;
    }
    return of_case;
}

static void note_digests(const gml_bound *bound, const uint64_t *digests, gml_verdict *verdict) {
    verdict->repeatable = true;
    for (size_t i = 0, output = 0; i < bound->c->resource_count; i++) {
        const gml_resource_desc *desc = &bound->c->resources[i];
        if (!gml_is_output(desc))
            continue;
        bool integers = desc->ordered_integers || (desc->expect && gml_type_kind(desc->expect->desc.type) != 'f');
        if (bound->in_first_run)
            *GML_APPEND(&verdict->arena, verdict->digests, verdict->digest_count) =
                (gml_output_digest){gml_arena_format(&verdict->arena, "%s", desc->name), digests[i], integers,
                                    check_of_resource(bound->c, i, verdict->check)};
        verdict->repeatable &= verdict->digests[output++].digest == digests[i];
    }
}

/* A user's case also needs room for its reference, and for the answers of the problems before it. */
static uint64_t host_bytes_to_keep(const gml_bound *bound) {
    return (bound->context->memory.largest_case_bytes + 128 * GML_MIB) * (bound->c->user.output_count ? 3 : 1);
}

bool gml_verify_again(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                      gml_error *error) {
    uint64_t *digests = gml_allocate(bound->c->resource_count, sizeof *digests);
    bool digested = gml_digest(bound, gml_is_output, digests, error);
    bool ok = digested && gml_check_expected(verifier, bound, digests, verdict, error) &&
              (!bound->c->user.output_count || gml_check_user_outputs(verifier, bound, desc, digests, verdict, error));
    verdict->is_wrong = !ok && digested && !error->unsupported && !gml_gpu_is_lost(bound->context->desc.gpu);
    if (ok)
        note_digests(bound, digests, verdict);
    else if (verdict->is_wrong)
        gml_error_set(error, false, "wrong result after the %s run: %s", bound->in_first_run ? "first" : "last",
                      error->text);
    free(digests);
    gml_arrays_trim(&bound->context->arrays, host_bytes_to_keep(bound));
    return ok;
}

bool gml_verify(gml_verifier *verifier, gml_bound *bound, const gml_verify_desc *desc, gml_verdict *verdict,
                gml_error *error) {
    verdict->check = gml_described_check(bound->c);
    bool ok = (!bound->c->user.output_count || gml_check_bounds(verifier, bound, desc, verdict, error)) &&
              gml_reset(bound, GML_POISON, error) && gml_run_first(bound, error);
    bound->label = NULL; /* a check may run the case again, which a profiler should not show */
    ok = ok && gml_verify_again(verifier, bound, desc, verdict, error);
    bound->in_first_run = false;
    return ok;
}
