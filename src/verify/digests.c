/* Digests of a case's resources, and the memory of those that have passed. */
#include "base/os.h"
#include "verify/checks.h"

#include <stdlib.h>
#include <string.h>

#define PASSED_SLOTS 65521 /* a newer key takes an older one's slot */

bool gml_digest(gml_bound *bound, bool (*wanted)(const gml_resource_desc *), uint64_t *digests, gml_error *error) {
    gml_context *context = bound->context;
    gml_utilities *utilities = &context->utilities;
    const gml_case *c = bound->c;
    if (!c->resource_count || !gml_utilities_prepare_digests(utilities, c->resource_count, error))
        return !c->resource_count;
    gml_commands_begin(context->commands, 0);
    gml_record_fill(context->commands, utilities->digests, 0);
    for (size_t i = 0; i < c->resource_count; i++)
        if (wanted(&c->resources[i]) && bound->resources[i].view.image)
            gml_record_image_store(context->commands, bound->resources[i].view);
    for (uint32_t i = 0; i < c->resource_count; i++) {
        if (!wanted(&c->resources[i]))
            continue;
        if (bound->faults.before_verifying)
            bound->faults.before_verifying(bound->context->desc.gpu, context->commands, c, i, bound->resources[i].view,
                                           bound->in_first_run);
        gml_record_barrier(context->commands, GML_SCOPE_ALL);
        gml_utility_digest(utilities, context->commands, bound->resources[i].view, i);
    }
    gml_record_barrier(context->commands, GML_SCOPE_ALL);
    gml_record_copy(context->commands, utilities->digests, utilities->digests_on_host);
    if (!gml_commands_run(context->commands, error))
        return false;
    gml_buffer_invalidate(utilities->digests_on_host.buffer);
    memcpy(digests, gml_buffer_mapped(utilities->digests_on_host.buffer), c->resource_count * sizeof *digests);
    return true;
}

const gml_passed *gml_find_passed(const gml_verifier *verifier, uint64_t key) {
    const gml_passed *slot = verifier->passed ? &verifier->passed[key % PASSED_SLOTS] : NULL;
    return slot && slot->key == key ? slot : NULL;
}

void gml_note_passed(gml_verifier *verifier, gml_passed passed) {
    if (!verifier->passed)
        verifier->passed = gml_allocate(PASSED_SLOTS, sizeof passed);
    verifier->passed[passed.key % PASSED_SLOTS] = passed;
}

void *gml_fetch(gml_context *context, gml_view view, gml_error *error) {
    void *copy = gml_os_allocate_large(view.bytes);
    if (copy ? gml_staging_fetch(&context->staging, view, copy, error)
             : GML_UNSUPPORTED(error, "the host has no memory for a copy of an output"))
        return copy;
    free(copy);
    return NULL;
}
