#include "workloads/pieces/traffic.h"

/* Units that run `index` touches and no earlier run did. */
static uint64_t new_units(gml_access_pattern pattern, uint64_t unit_bytes, uint64_t index) {
    uint64_t start = pattern.offset_bytes + index * pattern.period_bytes;
    uint64_t first = start / unit_bytes;
    if (index > 0)
        first = GML_MAX(first, gml_ceil_div(start - pattern.period_bytes + pattern.run_bytes, unit_bytes));
    return gml_ceil_div(start + pattern.run_bytes, unit_bytes) - first;
}

uint64_t gml_traffic_bytes(gml_access_pattern pattern, uint64_t unit_bytes) {
    /* After the first run, alignments repeat every unit_bytes runs. */
    uint64_t units = new_units(pattern, unit_bytes, 0);
    for (uint64_t i = 1; i <= unit_bytes && i < pattern.count; i++)
        units += new_units(pattern, unit_bytes, i) * gml_ceil_div(pattern.count - i, unit_bytes);
    return units * unit_bytes;
}

void gml_model_traffic(gml_case *c, gml_access_pattern pattern, uint32_t times) {
    gml_metric(c, "traffic_32_bytes", (double)(times * gml_traffic_bytes(pattern, 32)));
    gml_metric(c, "traffic_64_bytes", (double)(times * gml_traffic_bytes(pattern, 64)));
}
