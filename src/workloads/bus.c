/* One copy between host memory and device memory, in the direction that `operation` names. */
#include "workloads/workloads.h"

void gml_workload_bus(gml_case *c) {
    const bool download = GML_CHOICE(c, "operation", "upload", "download");
    const uint32_t count = gml_count(c, 4);
    const gml_placement ends[] = {GML_HOST_CACHED, GML_DEVICE_LOCAL};
    const gml_array *words = gml_random(c, gml_seed(c, 0), count, GML_RANDOM_BITS);
    gml_slot from = gml_resource(c, &(gml_resource_desc){.data = words, .placement = ends[download]});
    gml_slot to = gml_resource(c, &(gml_resource_desc){.expect = words, .placement = ends[!download]});
    gml_queue queue = GML_CHOICE(c, "queue", "main", "transfer") ? GML_QUEUE_TRANSFER : GML_QUEUE_MAIN;
    gml_transfer(c, &(gml_transfer_desc){from, to, .order.queue = queue});
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * count, .items = count, .ceiling = GML_CEILING_NONE});
}
