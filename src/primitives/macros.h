#pragma once

#include "case/case.h"

/* Adds a macro to a dispatch that is described in several steps, or changes the one of that name. */
void gml_define(gml_case *c, gml_dispatch_desc *dispatch, const char *name, int64_t value);
/* The device's own size is left unpinned, since not every device can pin it. */
void gml_pin_subgroups(const gml_case *c, gml_dispatch_desc *dispatch, uint32_t lanes);
/* Gives a dispatch the subgroup size of a shape from gml_fit, and each of its values as a macro. */
void gml_define_shape(gml_case *c, gml_dispatch_desc *dispatch, const gml_candidate *shape);
