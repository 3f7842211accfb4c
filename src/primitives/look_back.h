/* The host's side of shaders/include/look_back.glsl. */
#pragma once

#include "case/case.h"

typedef struct gml_look_back {
    uint32_t workgroup, per_thread; /* a tile holds their product */
    uint32_t subgroup_size;
    uint32_t silent_period; /* every so many tiles, one posts nothing, which forces the fallback */
    bool tickets;           /* tiles come from a counter, not from the workgroup's index */
    bool narrow_posts;      /* does without 64-bit atomics even where the device has them */
} gml_look_back;

bool gml_can_look_back(const gml_device *device);
/* One of the candidates, whose values are WORKGROUP and PER_THREAD. Unless they ignore the axes, SILENT_PERIOD, TICKETS
   and NARROW_POSTS count too. */
gml_look_back gml_fit_look_back(gml_case *c, const gml_candidates *candidates);

/* Clears the tiles' posts, binds them at 0, and dispatches a workgroup for each tile of `count` words. */
void gml_append_look_back(gml_case *c, gml_dispatch_desc dispatch, uint32_t count, gml_look_back shape);
