/* Decides how many more samples a take needs. */
#pragma once

#include "measure/engine.h"

#define GML_MOST_SAMPLES 101 /* without `iterations` */
#define GML_SLOW_SAMPLE_NS (20 * GML_MS)

/* Whether its samples so far are no faster than the rival's, so that it will not be reported. */
bool gml_take_is_beaten(gml_sampling sampling, const gml_result *take);
/* `run_ns` estimates one sample with its preparation, and `spent_ns` went into the samples so far. */
size_t gml_samples_still_wanted(gml_sampling sampling, const gml_result *take, double run_ns, double spent_ns);
