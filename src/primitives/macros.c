#include "primitives/macros.h"

#include <string.h>

void gml_define(gml_case *c, gml_dispatch_desc *dispatch, const char *name, int64_t value) {
    for (size_t i = 0; i < GML_MAX_MACROS; i++)
        if (!dispatch->macros[i].name || strcmp(dispatch->macros[i].name, name) == 0) {
            dispatch->macros[i] = (gml_macro){name, value};
            return;
        }
    gml_reject(c, "%s is past the limit of %d macros a dispatch", name, GML_MAX_MACROS);
}

void gml_pin_subgroups(const gml_case *c, gml_dispatch_desc *dispatch, uint32_t lanes) {
    dispatch->subgroup_size = lanes == c->device->subgroup_size ? 0 : lanes;
}

void gml_define_shape(gml_case *c, gml_dispatch_desc *dispatch, const gml_candidate *shape) {
    for (size_t i = 0; i < GML_MAX_SHAPE_VALUES && shape->names[i]; i++)
        gml_define(c, dispatch, shape->names[i], shape->values[i]);
    gml_pin_subgroups(c, dispatch, shape->subgroup_size);
}
