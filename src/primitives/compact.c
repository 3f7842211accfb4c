#include "primitives/compact.h"

#include "primitives/scan.h"
#include "primitives/shapes.h"

void gml_append_flag_scan_scatter(gml_case *c, const gml_compact_desc *desc) {
    const uint32_t push[] = {desc->count, desc->below};
    gml_slot flags = gml_scratch(c, 4ULL * desc->count);
    gml_slot places = gml_scratch(c, 4ULL * desc->count);
    gml_dispatch(c, &(gml_dispatch_desc){"compact/flag.comp",
                                         {desc->in, flags},
                                         .threads = {desc->count},
                                         .push = GML_BYTES(push),
                                         .only_these_macros = true});
    gml_append_scan(c, flags, places, desc->count);
    gml_dispatch(c, &(gml_dispatch_desc){"compact/scatter.comp",
                                         {desc->in, places, desc->out, desc->kept_count},
                                         .threads = {desc->count},
                                         .push = GML_BYTES(push),
                                         .only_these_macros = true});
}

static void append_fastest(gml_case *c, const gml_compact_desc *desc, bool ignores_axes) {
    if (!gml_can_look_back(c->device)) {
        gml_fall_back(c, "flag-scan-scatter");
        gml_append_flag_scan_scatter(c, desc);
        return;
    }
    const uint32_t push[] = {desc->count, desc->below};
    const uint32_t threads = gml_workgroup_up_to(c->device, 256);
    /* Large tiles keep more loads in flight, but a short input has too few of them to fill the device. */
    const uint32_t rows = desc->count > 2 * GML_MIB ? 48 : 16;
    const gml_candidates candidates = {"compact/single_pass.comp",
                                       {"WORKGROUP", "PER_THREAD"},
                                       {{{threads, rows}},
                                        {{threads, rows}, 32},
                                        {{threads, 16}},
                                        {{threads, 16}, 16},
                                        {{threads, 32}},
                                        {{threads, rows}, 8},
                                        {{threads, 8}}},
                                       8ULL * desc->count,
                                       ignores_axes};
    gml_append_look_back(
        c,
        (gml_dispatch_desc){candidates.shader, {[1] = desc->in, desc->out, desc->kept_count}, .push = GML_BYTES(push)},
        desc->count, gml_fit_look_back(c, &candidates));
}

void gml_append_compact(gml_case *c, const gml_compact_desc *desc) { append_fastest(c, desc, true); }

void gml_append_shaped_compact(gml_case *c, const gml_compact_desc *desc) { append_fastest(c, desc, false); }
