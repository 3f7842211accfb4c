/* The size of a device's last cache, by which default sizes are planned. It is measured before the first run that needs
   it, and then remembered (shape_cache.h): a cache near a power of two may measure as either side of it, and runs at
   different sizes cannot be compared. */
#pragma once

#include "run/runner.h"

/* 0 unless an earlier run has measured it. */
uint64_t gml_recall_last_cache(const gml_device *device);
/* Leaves the runner calibrated. 0 if that fails, which sets its `failure`. */
uint64_t gml_measure_last_cache(gml_runner *runner);
