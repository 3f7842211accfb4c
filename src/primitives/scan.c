#include "primitives/scan.h"

#include "primitives/macros.h"
#include "primitives/shapes.h"

void gml_append_scan_levels(gml_case *c, gml_slot in, gml_slot out, uint32_t count, gml_scan_levels how) {
    uint64_t tile_words = (uint64_t)gml_device_default_workgroup(c->device) * how.per_thread;
    uint32_t tiles = (uint32_t)gml_ceil_div(count, tile_words);
    gml_slot totals = gml_scratch(c, 4ULL * tiles);
    const gml_dispatch_desc scan = {
        how.shader,
        {in, out, totals},
        .groups = {tiles},
        .push = GML_BYTES(count),
        .macros = {{"PER_THREAD", how.per_thread}, {"OFFSETS_KNOWN", 0}},
        .only_these_macros = true,
    };
    if (tiles == 1) {
        gml_dispatch(c, &scan);
        return;
    }
    gml_slot offsets = gml_scratch(c, 4ULL * tiles);
    gml_dispatch_desc first = scan;
    gml_dispatch_desc last = scan;
    if (how.reduce_first) {
        first.shader = "scan/tile_totals.comp";
        first.slots[1] = totals;
        first.slots[2] = (gml_slot){0};
        last.slots[2] = offsets;
        gml_define(c, &last, "OFFSETS_KNOWN", 1);
    } else {
        last.shader = "scan/add_offsets.comp";
        last.slots[0] = offsets;
        last.slots[2] = (gml_slot){0};
    }
    gml_dispatch(c, &first);
    gml_append_scan_levels(c, totals, offsets, tiles, how);
    gml_dispatch(c, &last);
}

static void append_fastest(gml_case *c, gml_slot in, gml_slot out, uint32_t count, bool ignores_axes) {
    if (!gml_can_look_back(c->device)) {
        gml_fall_back(c, "reduce-then-scan");
        gml_append_scan_levels(c, in, out, count,
                               (gml_scan_levels){"scan/hillis_steele.comp", .per_thread = 8, .reduce_first = true});
        return;
    }
    const uint32_t threads = gml_workgroup_up_to(c->device, 256);
    const gml_candidates candidates = {"scan/single_pass.comp",
                                       {"WORKGROUP", "PER_THREAD"},
                                       {{{threads, 32}},
                                        {{threads, 32}, 32},
                                        {{threads, 32}, 16},
                                        {{threads, 16}},
                                        {{512, 16}},
                                        {{threads, 32}, 8},
                                        {{threads, 8}}},
                                       8ULL * count,
                                       ignores_axes};
    gml_append_look_back(c, (gml_dispatch_desc){candidates.shader, {[1] = in, out}, .push = GML_BYTES(count)}, count,
                         gml_fit_look_back(c, &candidates));
}

void gml_append_scan(gml_case *c, gml_slot in, gml_slot out, uint32_t count) {
    append_fastest(c, in, out, count, true);
}

void gml_append_shaped_scan(gml_case *c, gml_slot in, gml_slot out, uint32_t count) {
    append_fastest(c, in, out, count, false);
}
