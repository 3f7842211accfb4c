#pragma once

#include "case/case.h"

/* Zeroes a few counters by a dispatch. On NVIDIA's driver, a gml_fill of under 4 KiB holds up the next dispatch about
   3 us longer, which is a quarter of the time of a scan of a million words. */
void gml_append_clear(gml_case *c, gml_slot slot);
