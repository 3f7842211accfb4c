/* Two jobs that do not depend on each other. `jobs` says which two, and `submit` how they reach the device. */
#include "workloads/workloads.h"

typedef enum job { FULL_KERNEL, NARROW_KERNEL, NARROW_CHAIN, COPY, UPLOAD } job;

/* Shares of the size, chosen so that all jobs take about as long on a large discrete GPU. */
enum { BYTES_A_THREAD = 128, NARROWING = 512, UPLOAD_SHARE = 8 };
enum { FULL_STEPS = 4096, NARROW_STEPS = 128 * FULL_STEPS, CHAIN_LINKS = 16 };

/* Each thread advances a linear congruential generator. */
typedef struct generators {
    uint32_t count, steps, factor, term, seed;
} generators;

/* Any number of steps is one step with other constants, found by squaring. */
static void jump_ahead(const gml_ingredients *in, size_t first, size_t count, void *out) {
    generators g = *(const generators *)in->args;
    uint32_t factor = 1;
    uint32_t term = 0;
    for (; g.steps; g.steps /= 2) {
        if (g.steps % 2) {
            factor *= g.factor;
            term = term * g.factor + g.term;
        }
        g.term += g.term * g.factor;
        g.factor *= g.factor;
    }
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = gml_random_bits(g.seed, (uint32_t)(first + i)) * factor + term;
}

/* These two give the bytes that the job reads and writes. */
static uint64_t append_kernels(gml_case *c, job kind, uint32_t seed, gml_order order) {
    generators g = {gml_count(c, BYTES_A_THREAD), FULL_STEPS, 1664525, 1013904223, seed};
    if (kind != FULL_KERNEL) {
        g.count = (uint32_t)gml_ceil_div(g.count, NARROWING);
        g.steps = NARROW_STEPS;
    }
    const gml_array *advanced = gml_recipe(c, &(gml_array_desc){g.count, .make = jump_ahead, .args = GML_BYTES(g)});
    gml_slot states = gml_resource(
        c, &(gml_resource_desc){.data = gml_random(c, seed, g.count, GML_RANDOM_BITS), .expect = advanced});
    uint32_t links = kind == NARROW_CHAIN ? CHAIN_LINKS : 1;
    g.steps /= links;
    for (uint32_t link = 0; link < links; link++)
        order.after[0] = gml_dispatch(
            c, &(gml_dispatch_desc){
                   "overlap/advance.comp", {states}, .threads = {g.count}, .push = GML_BYTES(g), .order = order});
    return 2 * links * states.bytes;
}

static uint64_t append_copy(gml_case *c, job kind, uint32_t seed, gml_order order) {
    uint32_t count = gml_count(c, kind == UPLOAD ? 4 * UPLOAD_SHARE : 4);
    const gml_array *words = gml_random(c, seed, count, GML_RANDOM_BITS);
    gml_slot from = gml_resource(
        c, &(gml_resource_desc){.data = words, .placement = kind == UPLOAD ? GML_HOST_COHERENT : GML_DEVICE_LOCAL});
    gml_transfer(c, &(gml_transfer_desc){from, gml_output(c, words), .order = order});
    return 2 * from.bytes;
}

void gml_workload_overlap(gml_case *c) {
    static const job pairs[][2] = {{FULL_KERNEL, FULL_KERNEL},
                                   {NARROW_KERNEL, NARROW_KERNEL},
                                   {NARROW_KERNEL, NARROW_CHAIN},
                                   {FULL_KERNEL, COPY},
                                   {FULL_KERNEL, UPLOAD}};
    const job *jobs = pairs[GML_CHOICE(c, "jobs", "two_full_kernels", "two_narrow_kernels", "kernel_and_chain",
                                       "kernel_and_copy", "kernel_and_upload")];
    static const gml_order second_orders[] = {{.queue = GML_QUEUE_MAIN},
                                              {.after = {GML_AFTER_NOTHING}},
                                              {.queue = GML_QUEUE_SECOND, .after = {GML_AFTER_NOTHING}},
                                              {.queue = GML_QUEUE_TRANSFER, .after = {GML_AFTER_NOTHING}}};
    gml_order second = second_orders[GML_CHOICE(c, "submit", "serial", "no_barrier", "second_queue", "transfer_queue")];
    bool copies = jobs[1] == COPY || jobs[1] == UPLOAD;
    if (second.queue == GML_QUEUE_TRANSFER && !copies)
        gml_skip(c, "a transfer queue cannot run a kernel");

    gml_stage(c, "first job");
    if (!c->device->has_common_clock) /* then only the host can time two queues, and all variants share a clock */
        gml_use_host_clock(c);
    uint64_t bytes = append_kernels(c, jobs[0], gml_seed(c, 1), (gml_order){0});
    gml_stage(c, "second job");
    bytes += (copies ? append_copy : append_kernels)(c, jobs[1], gml_seed(c, 0), second);
    gml_work(c, &(gml_work_desc){.bytes = bytes, .items = 2, .ceiling = GML_CEILING_NONE});
}
