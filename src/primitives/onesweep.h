/* The steps of the one-sweep sort, which the hybrid sort takes too. */
#pragma once

#include "primitives/sort_route.h"

typedef struct gml_sweeps {
    gml_sort_route route;
    gml_sweep_shape shape;
    gml_sweep_shape last_shape; /* of a pass that parts keys from values; its tile is no smaller */
    uint32_t digit_bits;        /* the most that these shapes can take */
} gml_sweeps;

bool gml_can_sweep(const gml_device *device);
/* Fills in what `shape` leaves open, and allocates the buffers between passes. */
gml_sweeps gml_sweeps_plan(gml_case *c, const gml_sort_desc *sort, gml_sweep_shape shape);
uint32_t gml_sweep_tiles(const gml_sort_desc *sort, gml_sweep_shape shape);

/* Counts every digit into a new table (shaders/sort/sweep.h). It has posts for `extra_tiles` more than the keys fill,
   and those of the keys' tiles are ready for the pass `first_sweep`. */
gml_slot gml_append_digit_counts(gml_case *c, const gml_sweeps *sweeps, uint32_t first_sweep, uint32_t extra_tiles);
/* One pass, still without its push constants. */
gml_dispatch_desc gml_sweep_dispatch(gml_case *c, const gml_sweeps *sweeps, uint32_t pass, gml_sweep_shape shape,
                                     gml_slot table);
void gml_append_sweeps(gml_case *c, const gml_sweeps *sweeps);
