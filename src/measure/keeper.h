/* A thread that keeps the device busy while the host works, so that its clock stays up. All accept a NULL keeper. */
#pragma once

#include "gpu/gpu.h"

typedef struct gml_keeper gml_keeper;

/* `idle` holds a clock that is up; `load` raises one. Both are short. */
gml_keeper *gml_keeper_start(gml_gpu *gpu, const gml_launch *idle, const gml_launch *load, gml_error *error);
void gml_keeper_stop(gml_keeper *keeper);

/* Runs the load for this long from now. Returns at once. */
void gml_keeper_load(gml_keeper *keeper, double ns);
/* Waits for the load's end, and returns with none of the keeper's work left on the device. */
void gml_keeper_pause(gml_keeper *keeper);
void gml_keeper_resume(gml_keeper *keeper);
