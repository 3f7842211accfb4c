#include "workloads/pieces/look_back.h"

#include "workloads/pieces/words.h"

#define POST_BYTES 8

bool gml_can_look_back(const gml_device *device) {
    return device->has[GML_FEATURE_FIXED_SUBGROUPS] && device->has[GML_FEATURE_SUBGROUP_ARITHMETIC] &&
           device->has[GML_FEATURE_SUBGROUP_BALLOT];
}

gml_look_back gml_look_back_from_axes(gml_case *c, gml_look_back defaults) {
    gml_look_back shape = {.workgroup = gml_param_or(c, "WORKGROUP", defaults.workgroup, 4, 4096),
                           .per_thread = gml_vector_words(c, defaults.per_thread),
                           .silent_period = gml_param_or(c, "SILENT_PERIOD", 0, 0, UINT16_MAX),
                           .narrow_posts = gml_param_or(c, "NARROW_POSTS", 0, 0, 1)};
    if (gml_can_look_back(c->device) && shape.workgroup % c->device->subgroup_size != 0)
        gml_skip(c, "a workgroup of %u is not made of whole subgroups", shape.workgroup);
    return shape;
}

void gml_append_look_back(gml_case *c, gml_dispatch_desc dispatch, uint32_t count, gml_look_back shape) {
    const bool *has = c->device->has;
    bool wide = has[GML_FEATURE_INT64] && has[GML_FEATURE_INT64_ATOMICS] && !shape.narrow_posts;
    dispatch.groups[0] = gml_ceil_div(count, (uint64_t)shape.workgroup * shape.per_thread);
    dispatch.slots[0] = gml_scratch(c, POST_BYTES * (1 + dispatch.groups[0])); /* the tile counter comes first */
    dispatch.macros[0] = (gml_macro){"WORKGROUP", shape.workgroup};
    dispatch.macros[1] = (gml_macro){"PER_THREAD", shape.per_thread};
    dispatch.macros[2] = (gml_macro){"WIDE_POSTS", wide};
    dispatch.macros[3] = (gml_macro){"SILENT_PERIOD", shape.silent_period};
    dispatch.only_these_macros = true;
    gml_fill(c, dispatch.slots[0], 0);
    gml_dispatch(c, &dispatch);
}
