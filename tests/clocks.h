/* Simulated clocks. They move on with each reading of the canary, not with real time, so tests are exact. At full speed
   a sample takes 1 ms, or as many as the case's axis or define SIMULATED_MS says. GML_SABOTAGE lists them:
     false_plateau       it rests at half speed for GML_PLATEAU_READINGS readings, then recovers
     erratic_clock       it keeps changing
     clock_drop          after GML_DROP_READINGS readings it stays GML_DROP_PERCENT lower
     clock_drift         from then on it loses 0.05% with each reading */
#pragma once

#include "timing/timing.h"

bool clock_is_simulated(void);
double simulated_time(gml_timed what, const gml_case *c, double measured_ns);
