/* Private to this folder. */
#pragma once

#include "run/runner.h"

/* Sets the result's explanation, for the GPU that was asked for. A time is predicted only for the device itself. */
bool gml_explain_case(gml_runner *runner, gml_held_case held, gml_error *error);
