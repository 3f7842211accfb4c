#include "primitives/histogram.h"

#include "primitives/clear.h"
#include "primitives/macros.h"
#include "primitives/shapes.h"

#define MAX_TILES_A_GROUP 256
#define USUAL_WAVE 256 /* workgroups, where the driver does not tell its units */

static void append(gml_case *c, gml_slot in, gml_slot bins, uint32_t count, bool ignores_axes) {
    const char *shader = ignores_axes ? "histogram/tuned.comp" : NULL;
    const gml_candidate shape =
        gml_fit(c, &(gml_candidates){shader,
                                     {"WORKGROUP", "PER_THREAD"},
                                     {{{gml_workgroup_up_to(c->device, 1024), 8}}, {{512, 8}}, {{512, 16}}, {{256, 8}}},
                                     4ULL * count,
                                     ignores_axes});
    if (!ignores_axes)
        gml_vector_words(c, shape.values[1]);
    uint64_t tiles = gml_ceil_div(count, (uint64_t)shape.values[0] * GML_MAX(shape.values[1], 1));
    /* Whole waves of workgroups, and as few as can be, since each one clears and sums all its copies. */
    uint64_t wave = gml_compute_units_or(c->device, USUAL_WAVE);
    uint64_t groups = GML_MIN(tiles, gml_round_up(gml_ceil_div(tiles, MAX_TILES_A_GROUP), wave));
    gml_dispatch_desc dispatch = {
        shader, {in, bins}, .groups = {groups}, .push = GML_BYTES(count), .only_these_macros = ignores_axes};
    gml_define_shape(c, &dispatch, &shape);
    gml_append_clear(c, bins);
    gml_dispatch(c, &dispatch);
}

void gml_append_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count) { append(c, in, bins, count, true); }

void gml_append_shaped_histogram(gml_case *c, gml_slot in, gml_slot bins, uint32_t count) {
    append(c, in, bins, count, false);
}
