#include "primitives/shapes.h"

#define MAX_WORKGROUP 4096

uint32_t gml_power_of_two(gml_case *c, const char *name, uint32_t value) {
    if (value != gml_floor_pow2(value))
        gml_reject(c, "%s is %u, but must be a power of two", name, value);
    return value;
}

uint32_t gml_multiple_of_4(gml_case *c, const char *name, uint32_t value) {
    if (value % 4 != 0)
        gml_reject(c, "%s is %u, but must be a multiple of 4", name, value);
    return value;
}

uint32_t gml_workgroup_or(gml_case *c, uint32_t fallback, uint32_t min) {
    return gml_param_or(c, "WORKGROUP", fallback, min, MAX_WORKGROUP);
}

uint32_t gml_vector_words(gml_case *c, uint32_t fallback) {
    return gml_multiple_of_4(c, "PER_THREAD", gml_param_or(c, "PER_THREAD", fallback, 4, 128));
}

void gml_require_whole_subgroups(gml_case *c, uint32_t workgroup) {
    gml_require_subgroups_of(c, workgroup, c->device->subgroup_size);
}

void gml_require_subgroups_of(gml_case *c, uint32_t workgroup, uint32_t lanes) {
    gml_require(c, GML_FEATURE_FIXED_SUBGROUPS);
    if (workgroup % lanes != 0)
        gml_skip(c, "a workgroup of %u is not made of whole subgroups", workgroup);
}
