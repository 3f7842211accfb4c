/* A thread that keeps the device busy while the host works, so that its clock stays up. All accept NULL. */
#pragma once

#include "gpu/gpu.h"

typedef struct gml_keep_alive gml_keep_alive;

/* `idle` holds a clock that is up; `load` raises one. Both are short. */
gml_keep_alive *gml_keep_alive_start(gml_gpu *gpu, const gml_launch *idle, const gml_launch *load, gml_error *error);
void gml_keep_alive_stop(gml_keep_alive *keep_alive);

/* Runs the load for this long from now. Returns at once. */
void gml_keep_alive_load(gml_keep_alive *keep_alive, double ns);
bool gml_keep_alive_is_loading(const gml_keep_alive *keep_alive);
/* Waits for the load's end, and returns with none of the thread's work left on the device. */
void gml_keep_alive_pause(gml_keep_alive *keep_alive);
void gml_keep_alive_resume(gml_keep_alive *keep_alive);
/* A pause that gml_keep_alive_resume does not end, for a caller whose own short submissions keep the device busy: each
   would wait behind the idle work. It does not begin during the load. */
void gml_keep_alive_suspend(gml_keep_alive *keep_alive, bool suspended);
