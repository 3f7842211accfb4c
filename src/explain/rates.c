/* Measures the rates of a GPU's units, as verified cases like any other. */
#include "explain/explain.h"

#include "../../shaders/engine/rates.h"

#include <math.h>

#define CHAIN_THREADS 8192 /* too few to load the memory */
#define FIRST_CACHE_WINDOW (16 * GML_KIB)
#define TILE_WORDS (GML_RATE_STEPS * GML_RATE_STEPS)

typedef struct probe {
    uint32_t threads, window_mask, seed, drift, run_shift; /* the shader's push constants */
    uint32_t kind;
} probe;

static void sum_loads(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const probe job = *(const probe *)in->args;
    for (uint32_t thread = (uint32_t)first; thread < first + count; thread++) {
        uint32_t sum = 0;
        for (uint32_t step = 0; step < GML_RATE_STEPS; step++)
            sum += gml_random_bits(job.seed,
                                   job.kind == GML_RATE_BANKS
                                       ? thread % GML_RATE_STEPS * GML_RATE_STEPS + step
                                       : gml_rate_place(step * job.threads + thread, job.window_mask, job.run_shift));
        ((uint32_t *)out)[thread - first] = sum;
    }
}

static void count_exchanges(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const probe job = *(const probe *)in->args;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = gml_random_bits(job.seed, 0) + (uint32_t)(first + i) + GML_RATE_STEPS;
}

static void count_additions(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const probe job = *(const probe *)in->args;
    const uint32_t each = (uint32_t)((uint64_t)job.threads * GML_RATE_STEPS / (job.window_mask + 1));
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = gml_random_bits(job.seed, (uint32_t)(first + i)) + each;
}

/* The case's size is its window. */
static void describe_probe(gml_case *c) {
    const uint32_t words = gml_count(c, 4);
    const probe job = {gml_param_in(c, "threads", 1, UINT32_MAX), words - 1, gml_seed(c, 0),
                       .run_shift = gml_param_in(c, "run_shift", 0, 5),
                       .kind = gml_param_in(c, "KIND", 0, GML_RATE_NOTHING)};
    const gml_array *random = gml_random(c, job.seed, words, GML_RANDOM_BITS);
    gml_dispatch_desc dispatch = {"engine/rates.comp", .threads = {job.threads}, .push = GML_BYTES(job)};
    if (job.kind <= GML_RATE_BANKS) {
        const gml_array_desc sums = {job.threads, .make = job.kind == GML_RATE_EXCHANGES ? count_exchanges : sum_loads,
                                     .args = GML_BYTES(job)};
        dispatch.slots[0] = gml_input(c, random);
        dispatch.slots[1] = gml_output(c, gml_recipe(c, &sums));
    } else if (job.kind == GML_RATE_ADDITIONS) {
        const gml_array_desc sums = {words, .make = count_additions, .args = GML_BYTES(job)};
        dispatch.slots[0] = gml_resource(c, &(gml_resource_desc){.data = random, .expect = gml_recipe(c, &sums)});
    } else {
        dispatch.slots[0] = gml_output(c, random);
    }
    gml_dispatch(c, &dispatch);
    gml_work(c, &(gml_work_desc){.bytes = 1}); /* so that its rate is runs a nanosecond */
}

typedef struct measuring {
    gml_timer *timer;
    gml_verifier *verifier;
    double dispatch_ns;
    gml_error *error;
} measuring;

typedef struct rate_probe {
    gml_rate_kind rate;
    uint32_t kind;
    uint64_t window_bytes, accesses; /* made by as many threads as that takes */
    double units;                    /* for each access */
    uint32_t run_bytes;              /* that neighbouring lanes access together; by default a word */
} rate_probe;

static bool time_probe(const measuring *job, const rate_probe *wanted, double *ns) {
    gml_param params[] = {{"KIND", {.number = wanted->kind}},
                          {"threads", {.number = (double)wanted->accesses / GML_RATE_STEPS}},
                          {"run_shift", {.number = log2(GML_MAX(wanted->run_bytes / 4, 1))}}};
    const gml_point point = {.defines = {params, GML_COUNT(params)},
                             .size_bytes = wanted->window_bytes,
                             .cold = wanted->kind == GML_RATE_CHAIN};
    double rate = 0;
    if (!gml_measure_own_case(job->timer, job->verifier, describe_probe, &point, &rate, job->error))
        return false;
    *ns = GML_MAX(1 / rate - job->dispatch_ns, 0.5 / rate);
    return true;
}

bool gml_measure_unit_rates(gml_timer *timer, gml_verifier *verifier, const gml_ceilings *ceilings,
                            const gml_target *target, gml_rates *rates, gml_error *error) {
    const uint64_t beyond_cache = GML_MIN(ceilings->size_bytes, 8 * ceilings->last_cache_bytes);
    const uint64_t in_cache = GML_MAX(ceilings->last_cache_bytes / 8, 4 * FIRST_CACHE_WINDOW);
    const uint64_t many = GML_MAX(ceilings->size_bytes / 16, in_cache / 4);
    const double workgroups = 1.0 / GML_RATE_STEPS / gml_device_default_workgroup(verifier->context->device);
    /* Of random accesses beyond the cache, it still serves a share. */
    const double misses = GML_MAX(1 - (double)target->cache_bytes / (double)beyond_cache, 0.5);
    const double sectors = 4.0 / target->sector_bytes;
    const rate_probe probes[] = {
        {GML_RATE_DISPATCHES, GML_RATE_NOTHING, 4, GML_RATE_STEPS, 1.0 / GML_RATE_STEPS},
        {GML_RATE_WORKGROUPS, GML_RATE_NOTHING, 4, 32 * many, workgroups},
        {GML_RATE_RANDOM_READS, GML_RATE_LOADS, beyond_cache, beyond_cache / 16, misses},
        {GML_RATE_PARTIAL_WRITES, GML_RATE_STORES, beyond_cache, beyond_cache / 4, misses},
        {GML_RATE_RANDOM_WRITES, GML_RATE_STORES, beyond_cache, beyond_cache / 4, misses * sectors,
         target->sector_bytes},
        {GML_RATE_WAITS, GML_RATE_CHAIN, beyond_cache, (uint64_t)CHAIN_THREADS * GML_RATE_STEPS, 1.0 / CHAIN_THREADS,
         GML_LINE_BYTES},
        {GML_RATE_CACHE_LINE_READS, GML_RATE_LOADS, in_cache, many, 1},
        {GML_RATE_CACHE_LINE_WRITES, GML_RATE_STORES, in_cache, many, 1},
        {GML_RATE_CACHE_SECTOR_READS, GML_RATE_LOADS, in_cache, many, sectors, GML_LINE_BYTES},
        {GML_RATE_CACHE_SECTOR_WRITES, GML_RATE_STORES, in_cache, many, sectors, GML_LINE_BYTES},
        {GML_RATE_TURNS, GML_RATE_ADDITIONS, 4, many / 16, 1.0 / target->lanes},
        {GML_RATE_ATOMICS, GML_RATE_ADDITIONS, in_cache, many, 1},
        {GML_RATE_FIRST_CACHE, GML_RATE_LOADS, FIRST_CACHE_WINDOW, 4 * many, 1},
        {GML_RATE_BARRIERS, GML_RATE_EXCHANGES, 4, many, 2},
        {GML_RATE_SHARED, GML_RATE_BANKS, 4ULL * TILE_WORDS, many, 1},
    };
    measuring job = {timer, verifier, .error = error};
    for (size_t i = 0; i < GML_COUNT(probes); i++) {
        double ns = 0;
        if (!time_probe(&job, &probes[i], &ns))
            return false;
        rates->of[probes[i].rate] = (double)probes[i].accesses * probes[i].units / ns;
        job.dispatch_ns = i == 0 ? ns : job.dispatch_ns;
    }
    for (gml_ceiling ceiling = 0; ceiling < GML_CEILING_NONE; ceiling++)
        rates->stream[ceiling] = ceilings->rate[ceiling];
    return true;
}
