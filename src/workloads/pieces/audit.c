#include "workloads/pieces/audit.h"

#include "workloads/pieces/shares.h"

#include <string.h>

#define SAMPLES 256
#define AFFORDABLE_TESTS (1ULL << 26)

/* The recipe's own arguments follow it. */
typedef struct audit {
    gml_make_fn make;
    uint64_t count, element_bytes;
    uint32_t samples, seed;
} audit;

typedef struct audit_job {
    const audit *plan;
    gml_ingredients in;
    const char *output;
} audit_job;

static size_t sampled_element(const audit *plan, size_t sample) {
    return plan->samples == plan->count ? sample : gml_random_bits(plan->seed, (uint32_t)sample) % plan->count;
}

static bool sample_agrees(const void *context, size_t sample) {
    const audit_job *job = context;
    uint64_t want[GML_MAX_ELEMENT_BYTES / sizeof(uint64_t)];
    size_t element = sampled_element(job->plan, sample);
    job->plan->make(&job->in, element, 1, want);
    return memcmp(want, job->output + element * job->plan->element_bytes, job->plan->element_bytes) == 0;
}

static bool agrees_with_brute_force(const gml_inspection *inspection) {
    const audit *plan = inspection->in.args;
    audit_job job = {plan, inspection->in, inspection->slots[0]};
    job.in.args = plan + 1;
    size_t sample = gml_first_failure(plan->samples, sample_agrees, &job);
    return sample == plan->samples ||
           GML_FAIL(inspection->error, "element %zu differs from brute force", sampled_element(plan, sample));
}

void gml_audit(gml_case *c, gml_slot output, const gml_array_desc *brute_force, uint64_t cost) {
    size_t bytes = sizeof(audit) + brute_force->args.size;
    audit *plan = gml_arena_allocate(&c->arena, 1, bytes);
    bool in_full = brute_force->count <= SAMPLES || brute_force->count * cost <= AFFORDABLE_TESTS;
    *plan = (audit){brute_force->make, brute_force->count, gml_recipe(c, brute_force)->element_bytes,
                    in_full ? (uint32_t)brute_force->count : SAMPLES, gml_seed(c, 255)};
    memcpy(plan + 1, brute_force->args.data, brute_force->args.size);
    gml_inspect_desc desc = {agrees_with_brute_force, GML_CHECK_EXACT, {output}, {plan, bytes}};
    for (size_t i = 0; i < GML_MAX_SOURCES; i++)
        desc.from[i] = brute_force->from[i];
    gml_inspect(c, &desc);
}
