/* The tuned parallel primitives: sort, scan, compaction and histogram. Include this header to use any of them.

   A primitive is a run of steps in somebody's case. Declare the buffers, and append it between your own dispatches:

       gml_slot counts = gml_scratch(c, 4ULL * cells), starts = gml_scratch(c, 4ULL * cells);
       gml_dispatch(c, &count_per_cell);
       gml_append_scan(c, counts, starts, cells);

   It allocates its own scratch from the case, and lists its candidates for the engine to choose from. Your axes and
   macros do not reach its shaders. It makes no input and checks no output: scenes and references belong to the
   workloads.

   For the experiments that sweep a tile's shape, each has a `shaped` form. */
#pragma once

#include "primitives/clear.h"
#include "primitives/compact.h"
#include "primitives/histogram.h"
#include "primitives/look_back.h"
#include "primitives/macros.h"
#include "primitives/scan.h"
#include "primitives/shapes.h"
#include "primitives/sort.h"
