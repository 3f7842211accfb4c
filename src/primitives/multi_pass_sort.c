/* The textbook sort: count, scan and scatter for each digit. */
#include "primitives/macros.h"
#include "primitives/scan.h"
#include "primitives/sort_route.h"

void gml_append_multi_pass_sort(gml_case *c, const gml_sort_desc *desc, uint32_t digit_bits) {
    const gml_sort_route r = gml_sort_route_plan(c, desc, digit_bits);
    const uint32_t tile = 8 * gml_device_default_workgroup(c->device);
    const uint32_t tiles = (uint32_t)gml_ceil_div(desc->count, tile);
    const uint32_t entries = tiles << digit_bits;
    gml_slot counts = gml_scratch(c, 4ULL * entries);
    gml_slot starts = gml_scratch(c, 4ULL * entries);
    for (uint32_t pass = 0; pass < r.passes; pass++) {
        const gml_sort_push push = gml_sort_push_of(&r, pass);
        gml_dispatch_desc scatter = gml_sort_move(&r, pass, starts);
        gml_dispatch(c, &(gml_dispatch_desc){"sort/count.comp",
                                             {scatter.slots[GML_SORT_FROM], counts},
                                             .groups = {tiles},
                                             .push = GML_BYTES(push),
                                             .macros = {{"TILE", tile}},
                                             .only_these_macros = true});
        gml_append_scan(c, counts, starts, tiles * (push.mask + 1));
        scatter.shader = "sort/scatter.comp";
        scatter.groups[0] = tiles;
        scatter.push = (gml_bytes)GML_BYTES(push);
        gml_define(c, &scatter, "TILE", tile);
        gml_dispatch(c, &scatter);
    }
}
