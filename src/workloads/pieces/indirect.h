#pragma once

#include "case/case.h"

/* Appends a one-thread dispatch that turns the first word of `count`, a number of items, into the size of an indirect
   dispatch with `per_group` items a workgroup. Gives the slot that holds that size. */
gml_slot gml_append_dispatch_size(gml_case *c, gml_slot count, uint32_t per_group);
