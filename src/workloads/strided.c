/* Reads or writes a run of 2^RUN_BITS words, by default one, every `stride` words from word `offset` on. */
#include "primitives/primitives.h"
#include "workloads/pieces/traffic.h"
#include "workloads/workloads.h"

#define LOADS 8 /* a thread */

typedef struct walk {
    uint32_t count, stride, offset, seed;
    uint32_t group_loads, group_sums; /* of one workgroup */
    uint32_t run_bits;
} walk;

static uint32_t address(walk w, uint32_t access) {
    return w.offset + (access >> w.run_bits) * w.stride + (access & ((1U << w.run_bits) - 1));
}

static uint32_t accesses_before(walk w, size_t word) {
    size_t past = word > w.offset ? word - w.offset : 0;
    return (uint32_t)((past / w.stride << w.run_bits) + GML_MIN(past % w.stride, (size_t)1 << w.run_bits));
}

static void sum_groups(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const walk w = *(const walk *)in->args;
    for (size_t group = 0; group < count; group++) {
        uint32_t start = (uint32_t)(first + group) * w.group_loads;
        uint32_t end = GML_MIN(w.count, start + w.group_loads);
        uint32_t sum = 0;
        for (uint32_t i = start; i < end; i++)
            sum += gml_random_bits(w.seed, address(w, i));
        ((uint32_t *)out)[group] = sum;
    }
}

/* Vulkan does not say which threads share a subgroup, so the sums are judged a workgroup at a time. */
static bool subgroup_sums_add_up(const gml_inspection *inspection) {
    const walk *w = inspection->in.args;
    const uint32_t *expected = inspection->in.from[0];
    const uint32_t *sums = inspection->slots[0];
    for (size_t group = 0; group < inspection->in.from_count[0]; group++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < w->group_sums; i++)
            sum += sums[group * w->group_sums + i];
        if (sum != expected[group])
            return GML_FAIL(inspection->error, "workgroup %zu sums to %u, expected %u", group, sum, expected[group]);
    }
    return true;
}

static void describe_reads(gml_case *c, walk w, uint32_t words) {
    uint32_t workgroup = gml_workgroup_or(c, gml_device_default_workgroup(c->device), 1);
    w.group_loads = workgroup * LOADS;
    w.group_sums = (uint32_t)gml_ceil_div(workgroup, gml_device_sure_lanes(c->device));
    uint64_t groups = gml_ceil_div(w.count, w.group_loads);
    gml_slot in = gml_input(c, gml_random(c, w.seed, words, GML_RANDOM_BITS));
    gml_slot sums = gml_scratch(c, 4 * groups * w.group_sums);
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, sums},
                                         .groups = {groups},
                                         .push = GML_BYTES(w),
                                         .macros = {{"LOADS", LOADS}, {"RUN_BITS", w.run_bits}}});
    const gml_array *expected = gml_recipe(c, &(gml_array_desc){groups, .make = sum_groups, .args = GML_BYTES(w)});
    gml_inspect(c, &(gml_inspect_desc){subgroup_sums_add_up, GML_CHECK_EXACT, {sums}, GML_BYTES(w), {expected}});
}

/* The words in between must stay untouched. */
static void make_written(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const walk w = *(const walk *)in->args;
    uint32_t *words = out;
    for (size_t i = 0; i < count; i++)
        words[i] = GML_POISON;
    uint32_t end = accesses_before(w, first + count);
    for (uint32_t i = accesses_before(w, first); i < end; i++)
        words[address(w, i) - first] = gml_random_bits(w.seed, i);
}

static void describe_writes(gml_case *c, walk w, uint32_t words) {
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){words, .make = make_written, .args = GML_BYTES(w)}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out},
                                         .threads = {gml_ceil_div(w.count, LOADS)},
                                         .push = GML_BYTES(w),
                                         .macros = {{"STORES", LOADS}, {"RUN_BITS", w.run_bits}}});
}

void gml_workload_strided(gml_case *c) {
    uint32_t words = gml_count(c, 4);
    walk w = {.offset = gml_param_or(c, "offset", 0, 0, 1U << 20),
              .seed = gml_seed(c, 0),
              .run_bits = gml_param_or(c, "RUN_BITS", 0, 0, 10)};
    uint32_t run = 1U << w.run_bits;
    w.stride = gml_param_in(c, "stride", run, 1U << 20);
    w.count = accesses_before(w, words);
    if (!w.count) {
        gml_skip(c, "the size holds nothing past an offset of %u words", w.offset);
        return;
    }
    bool writes = GML_CHOICE(c, "operation", "read", "write");
    (writes ? describe_writes : describe_reads)(c, w, words);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * w.count,
                                 .items = w.count,
                                 .ceiling = writes ? GML_CEILING_WRITE : GML_CEILING_READ});
    gml_model_traffic(c,
                      (gml_access_pattern){gml_ceil_div(w.count, run), .run_bytes = 4ULL * run,
                                           .period_bytes = 4ULL * w.stride, .offset_bytes = 4ULL * w.offset},
                      1);
}
