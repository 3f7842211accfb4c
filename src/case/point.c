#include "case/point.h"

#include <string.h>

const gml_value *gml_params_find(gml_params params, const char *name) {
    for (size_t i = 0; i < params.count; i++)
        if (strcmp(params.items[i].name, name) == 0)
            return &params.items[i].value;
    return NULL;
}

gml_params gml_params_copy(gml_arena *arena, gml_params params) {
    gml_params copy = {0};
    for (size_t i = 0; i < params.count; i++)
        *GML_APPEND(arena, copy.items, copy.count) =
            (gml_param){gml_arena_format(arena, "%s", params.items[i].name), params.items[i].value};
    return copy;
}

const gml_value *gml_point_find(const gml_point *point, const char *name) {
    const gml_value *axis = gml_params_find(point->axes, name);
    return axis ? axis : gml_params_find(point->defines, name);
}

bool gml_is_macro_name(const char *name) {
    return strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == strcspn(name, " (");
}

bool gml_is_size_name(const char *name) { return gml_ends_with(name, "_bytes"); }
