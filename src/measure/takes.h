/* Other programs slow the host and the bus for seconds at a time, so steadily that one take's interval stays narrow.
   A case that depends on either is therefore taken several times, and the fastest take stands. */
#pragma once

#include "measure/result.h"

/* `rounds_ns` has gone into the further takes of all cases. */
bool gml_wants_another_take(const gml_result *result, double rounds_ns);
/* The median that a further take must beat to stand; 0 if a slower one may. */
double gml_time_to_beat(const gml_result *kept);
/* Moves into `kept` whichever of the two stands, with the medians of all takes, and frees the other. */
void gml_keep_better_take(gml_result *kept, gml_result *fresh);
/* Whether the take that stands is far faster than most, so that another run may well not meet it. */
bool gml_takes_disagree(const gml_result *result);
