/* A read whose workgroups hold SHARED_KIB of shared memory each, and count how many of them run at once. */
#include "case/streams.h"
#include "workloads/workloads.h"

#define VECTORS 32 /* a thread: a workgroup must live until the device has filled up */

typedef struct census {
    uint32_t groups, group_bytes_in_flight;
} census;

/* The first word is the counter. Each of the others is what a workgroup raised it to. */
static bool report_residency(const gml_inspection *inspection) {
    const census *shape = inspection->in.args;
    const uint32_t *seen = (const uint32_t *)inspection->slots[0] + 1;
    uint32_t resident = 1;
    for (uint32_t group = 0; group < shape->groups; group++)
        resident = GML_MAX(resident, seen[group]);
    gml_case *c = inspection->c;
    double in_flight = (double)resident * shape->group_bytes_in_flight;
    gml_metric(c, "resident_workgroups", resident);
    if (c->device->compute_units)
        gml_metric(c, "workgroups_per_unit", (double)resident / c->device->compute_units);
    gml_metric(c, "in_flight_bytes", in_flight);
    /* Little's law: at a fixed latency, the time is this many latencies. */
    gml_metric(c, "round_trips", (double)c->work.bytes / in_flight);
    return true;
}

void gml_workload_occupancy(gml_case *c) {
    uint32_t workgroup = gml_param_in(c, "WORKGROUP", 1, 4096);
    uint32_t loads = gml_param_in(c, "LOADS", 1, VECTORS);
    if (VECTORS % loads)
        gml_reject(c, "LOADS is %u, but must divide %d", loads, VECTORS);
    gml_param_in(c, "SHARED_KIB", 1, 1024);
    bool graphics = GML_CHOICE(c, "queue", "compute", "graphics");
    const gml_order order = {.queue = graphics ? GML_QUEUE_GRAPHICS : GML_QUEUE_COMPUTE};
    uint32_t vectors = gml_count(c, 16);
    const census shape = {(uint32_t)gml_ceil_div(vectors, (uint64_t)VECTORS * workgroup), 16 * loads * workgroup};
    const uint32_t push[] = {vectors, shape.groups, 0};

    gml_slot in = gml_input(c, gml_random(c, gml_seed(c, 0), 4ULL * vectors, GML_RANDOM_BITS));
    gml_slot sums = gml_output(c, gml_tile_sums(c, gml_seed(c, 0), 4 * vectors, 4 * VECTORS * workgroup, 1));
    gml_slot counts = gml_scratch(c, 4ULL * (1 + shape.groups));
    gml_transfer(c, &(gml_transfer_desc){.to = gml_slice(counts, 0, 4), .order = order});
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, sums, counts},
                                         .groups = {shape.groups},
                                         .push = GML_BYTES(push),
                                         .macros = {{"VECTORS", VECTORS}},
                                         .order = order});
    gml_inspect(c, &(gml_inspect_desc){report_residency, GML_CHECK_NONE, {counts}, GML_BYTES(shape)});
    gml_work(c, &(gml_work_desc){.bytes = 16ULL * vectors, .items = vectors, .ceiling = GML_CEILING_READ});
}
