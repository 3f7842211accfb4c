/* Other makers' shader compilers, as far as a tuned kernel's shape depends on them. GML_SABOTAGE lists them:
     like_intel        it reports 32 lanes and can pin 8 and 16, and says that a kernel pinned to more than 8 spills
     like_amd          it has 64 KiB of shared memory, and says that kernels of GML_SPILLING_THREADS threads spill
     like_nvidia       it says that those use local memory
     like_apple        it reports 4 to 32 lanes, which it cannot pin
     false_lane_count  gl_SubgroupSize is not the number of lanes
     timed_shapes      the first tuned kernel's candidates take the GML_SHAPE_MS, in their order;
                       one with a negative time is that fast, and does no work; one with `inf` loses the device, as
   under lose_by_axis */
#pragma once

#include "case/case.h"

void install_compilers(gml_device *device);
double shape_time(const gml_case *c);
bool shape_does_no_work(const gml_case *c);
