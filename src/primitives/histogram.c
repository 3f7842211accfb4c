#include "primitives/histogram.h"

#include "primitives/clear.h"
#include "primitives/shapes.h"

#define MAX_TILES_A_GROUP 256
#define USUAL_WAVE 256 /* workgroups, where the driver does not tell its units */

gml_histogram_tile gml_histogram_shape(const gml_device *device) {
    return (gml_histogram_tile){gml_workgroup_up_to(device, 1024), .per_thread = 8};
}

void gml_append_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count, gml_histogram_tile shape) {
    uint64_t tiles = gml_ceil_div(count, (uint64_t)shape.workgroup * shape.per_thread);
    /* Whole waves of workgroups, and as few as can be, since each one clears and sums all its copies. */
    uint64_t wave = gml_compute_units_or(c->device, USUAL_WAVE);
    uint64_t groups = GML_MIN(tiles, gml_round_up(gml_ceil_div(tiles, MAX_TILES_A_GROUP), wave));
    gml_append_clear(c, bins);
    gml_dispatch(c, &(gml_dispatch_desc){shape.variant_shader ? NULL : "histogram/tuned.comp",
                                         {in, bins},
                                         .groups = {groups},
                                         .push = GML_BYTES(count),
                                         .macros = {{"WORKGROUP", shape.workgroup}, {"PER_THREAD", shape.per_thread}},
                                         .only_these_macros = !shape.variant_shader});
}
