/* Reads every word `passes` times, `reuse_bytes` apart; without that axis, the whole buffer apart. */
#include "case/streams.h"
#include "workloads/workloads.h"

void gml_workload_reuse(gml_case *c) {
    const gml_value *distance = gml_point_find(c->point, "reuse_bytes");
    gml_describe_replay(c, distance ? (uint64_t)distance->number : c->point->size_bytes,
                        gml_param_in(c, "passes", 1, 64));
}
