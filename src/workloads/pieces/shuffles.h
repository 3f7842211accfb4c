/* For kernels that exchange values by subgroup shuffles where they can, and otherwise do without. */
#pragma once

#include "primitives/primitives.h"

static inline bool gml_can_shuffle(const gml_case *c, uint32_t lanes, uint32_t workgroup) {
    const bool *has = c->device->has;
    return has[GML_FEATURE_FIXED_SUBGROUPS] && has[GML_FEATURE_SUBGROUP_SHUFFLE] && workgroup % lanes == 0;
}

/* For a dispatch whose shader includes row_reduce.glsl, once its subgroup size is chosen. */
static inline void gml_define_row_reduce(gml_case *c, gml_dispatch_desc *dispatch, uint32_t workgroup) {
    const uint32_t lanes = dispatch->subgroup_size ? dispatch->subgroup_size : c->device->subgroup_size;
    gml_define(c, dispatch, "WORKGROUP", workgroup);
    gml_define(c, dispatch, "USES_SHUFFLES", gml_can_shuffle(c, lanes, workgroup));
}
