#include "primitives/look_back.h"

#include "primitives/clear.h"
#include "primitives/macros.h"
#include "primitives/shapes.h"

#define POST_BYTES 8
#define MANY_TILES 4096

bool gml_can_look_back(const gml_device *device) {
    return device->has[GML_FEATURE_FIXED_SUBGROUPS] && device->has[GML_FEATURE_SUBGROUP_ARITHMETIC] &&
           device->has[GML_FEATURE_SUBGROUP_BALLOT];
}

gml_look_back gml_fit_look_back(gml_case *c, const gml_candidates *candidates) {
    const gml_candidate fit = gml_fit(c, candidates);
    /* NVIDIA's GPUs start workgroups in order. The fallback keeps the result right if they ever do not. */
    gml_look_back shape = {fit.values[0], fit.values[1], fit.subgroup_size,
                           .tickets = c->device->vendor_id != GML_VENDOR_NVIDIA};
    if (!candidates->ignores_axes) {
        shape.workgroup = gml_workgroup_or(c, shape.workgroup, 4);
        shape.per_thread = gml_vector_words(c, shape.per_thread);
        shape.silent_period = gml_param_or(c, "SILENT_PERIOD", 0, 0, UINT16_MAX);
        shape.tickets = gml_param_or(c, "TICKETS", shape.tickets, 0, 1);
        shape.narrow_posts = gml_param_or(c, "NARROW_POSTS", 0, 0, 1);
    }
    gml_require_subgroups_of(c, shape.workgroup, shape.subgroup_size);
    return shape;
}

void gml_append_look_back(gml_case *c, gml_dispatch_desc dispatch, uint32_t count, gml_look_back shape) {
    const bool *has = c->device->has;
    bool wide = has[GML_FEATURE_INT64] && has[GML_FEATURE_INT64_ATOMICS] && !shape.narrow_posts;
    dispatch.groups[0] = gml_ceil_div(count, (uint64_t)shape.workgroup * shape.per_thread);
    dispatch.slots[0] = gml_scratch(c, POST_BYTES * (1 + dispatch.groups[0])); /* the tile counter comes first */
    gml_define(c, &dispatch, "WORKGROUP", shape.workgroup);
    gml_define(c, &dispatch, "PER_THREAD", shape.per_thread);
    gml_define(c, &dispatch, "WIDE_POSTS", wide);
    gml_define(c, &dispatch, "SILENT_PERIOD", shape.silent_period);
    gml_define(c, &dispatch, "TICKETS", shape.tickets);
    /* In a long run the nearest running sum is close, and reading further back only adds traffic. */
    gml_define(c, &dispatch, "WINDOW", GML_MAX(1, shape.subgroup_size / (dispatch.groups[0] > MANY_TILES ? 2 : 1)));
    gml_pin_subgroups(c, &dispatch, shape.subgroup_size);
    dispatch.only_these_macros = true;
    gml_append_clear(c, dispatch.slots[0]);
    gml_dispatch(c, &dispatch);
}
