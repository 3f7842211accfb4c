/* The sum or the product of two n x n matrices. `route` says where the data lives and who computes. */
#include "workloads/matrix/cpu.h"
#include "workloads/matrix/model.h"
#include "workloads/matrix/tiles.h"
#include "workloads/workloads.h"

typedef enum route {
    RESIDENT,  /* in device memory all along */
    STAGED,    /* from host memory and back, by the device's clock */
    OFFLOADED, /* the same by the host's clock, so with the submission and the wait */
    CPU_1_THREAD,
    CPU_ALL_THREADS
} route;

/* A variant that names no shader gets the fastest. */
static void add_on_device(gml_case *c, uint32_t n, const gml_slot slots[3]) {
    const char *shader = c->point->shader;
    bool per_line = shader && GML_CHOICE(c, "thread_per", "element", "line");
    gml_dispatch(c, &(gml_dispatch_desc){shader ? shader : "matrix/add_element.comp",
                                         {slots[0], slots[1], slots[2]},
                                         .threads = {n, per_line ? 1 : n},
                                         .push = GML_BYTES(n)});
}

static void multiply_on_device(gml_case *c, uint32_t n, const gml_slot slots[3]) {
    if (!c->point->shader) {
        gml_matrix_multiply_tuned(c, n, slots);
        return;
    }
    uint32_t block = gml_param_in(c, "BLOCK", 1, 64);
    gml_dispatch(
        c, &(gml_dispatch_desc){.slots = {slots[0], slots[1], slots[2]}, .threads = {n, n}, .push = GML_BYTES(n)});
    if (GML_CHOICE(c, "loads_from", "global", "shared"))
        gml_model_shared_product(c, n, block);
    else
        gml_model_naive_product(c, n, block);
}

/* Like gml_use_host_clock, but the result must also have reached the host. */
static void receive(const gml_host_call *call) { (void)call; }

static void offload(gml_case *c, uint32_t n, bool multiply, route way, const gml_slot host[3]) {
    gml_slot device[3];
    for (size_t i = 0; i < 3; i++)
        device[i] = gml_scratch(c, host[i].bytes);
    /* The stages are the device's, and would not add up to a time by the host's clock. */
    gml_stage(c, way == STAGED ? "upload" : NULL);
    gml_copy(c, host[0], device[0]);
    gml_copy(c, host[1], device[1]);
    gml_stage(c, way == STAGED ? "kernel" : NULL);
    (multiply ? multiply_on_device : add_on_device)(c, n, device);
    gml_stage(c, way == STAGED ? "download" : NULL);
    gml_copy(c, device[2], host[2]);
    if (way == OFFLOADED)
        gml_host(c, &(gml_host_desc){receive, {host[2]}});
}

static gml_ceiling ceiling_of(gml_matrices m, bool multiply, route way) {
    if (way != RESIDENT || (multiply && m.type != GML_F32))
        return GML_CEILING_NONE;
    return multiply ? GML_CEILING_FP32 : GML_CEILING_COPY;
}

void gml_workload_matrix(gml_case *c) {
    const bool multiply = GML_CHOICE(c, "operation", "add", "multiply");
    const route way = GML_CHOICE(c, "route", "resident", "staged", "offloaded", "cpu_1_thread", "cpu_all_threads");
    const uint32_t n = gml_param_in(c, "n", 1, GML_MATRIX_MAX_N);
    const gml_type type = GML_CHOICE(c, "TYPE", "i32", "f32") ? GML_F32 : GML_I32;
    const gml_matrices m = {n, {gml_seed(c, 0), gml_seed(c, 1)}, type, .side = n};
    const uint64_t count = (uint64_t)m.n * m.n;
    gml_slot slots[3];
    gml_matrix_resources(c, m, multiply, way == RESIDENT ? GML_DEVICE_LOCAL : GML_HOST_CACHED, slots);

    if (way == RESIDENT)
        (multiply ? multiply_on_device : add_on_device)(c, m.n, slots);
    else if (way >= CPU_1_THREAD)
        gml_matrix_on_cpu(c, m, multiply, way == CPU_ALL_THREADS, slots);
    else
        offload(c, m.n, multiply, way, slots);
    gml_work(c, &(gml_work_desc){.bytes = 12 * count,
                                 .flops = multiply ? 2 * count * m.n : 0,
                                 .items = count,
                                 .ceiling = ceiling_of(m, multiply, way)});
}
