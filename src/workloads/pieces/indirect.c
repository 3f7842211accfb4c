#include "workloads/pieces/indirect.h"

gml_slot gml_append_dispatch_size(gml_case *c, gml_slot count, uint32_t per_group) {
    const uint32_t push[] = {per_group, c->device->max_grid[0]};
    gml_slot size = gml_scratch(c, 3 * sizeof(uint32_t));
    gml_dispatch(c, &(gml_dispatch_desc){"indirect/dispatch_size.comp",
                                         {count, size},
                                         .groups = {1},
                                         .push = GML_BYTES(push),
                                         .only_these_macros = true});
    return size;
}
