#include "primitives/compact.h"

#include "primitives/scan.h"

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

gml_look_back gml_compact_shape(const gml_device *device, uint32_t count) {
    /* Large tiles keep more loads in flight, but a short input has too few of them to fill the device. */
    return gml_look_back_for(device, 256, count > 2 * GML_MIB ? 48 : 16);
}

void gml_append_shaped_compact(gml_case *c, const gml_compact_desc *desc, gml_look_back shape) {
    const uint32_t push[] = {desc->count, desc->below};
    if (gml_can_look_back(c->device))
        gml_append_look_back(c,
                             (gml_dispatch_desc){"compact/single_pass.comp",
                                                 {[1] = desc->in, desc->out, desc->kept_count},
                                                 .push = GML_BYTES(push)},
                             desc->count, shape);
    else
        gml_append_flag_scan_scatter(c, desc);
}

void gml_append_compact(gml_case *c, const gml_compact_desc *desc) {
    gml_append_shaped_compact(c, desc, gml_compact_shape(c->device, desc->count));
}
