/* Private to this folder. */
#pragma once

#include "run/runner.h"

/* Sets the result's explanation, for the GPU that was asked for. A time is predicted only for the device itself. */
bool gml_explain_case(gml_runner *runner, gml_held_case held, gml_error *error);
/* Sets the useful bytes of a verified case that asks for a trace. Where not all can be counted, it has none. */
bool gml_trace_work(gml_held_case held, gml_error *error);
