/* What the built-in cases took on a real GPU, from the runs that GML_RECORDED_RUNS lists, a path to a line. */
#pragma once

#include "run/result.h"

typedef struct recorded_time {
    double ns;      /* of one run, scaled to the work of the case that asks; 0 if there is no record */
    double host_ns; /* all that the recorded case took besides its samples: its reference and its checks, unscaled */
    double copy_gb_per_s;
} recorded_time;

recorded_time recorded_time_of(const gml_result *result, const gml_case *c);
