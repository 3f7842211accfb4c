/* Takes a plan through the engine, and saves the run as it grows. */
#pragma once

#include "cli/cli.h"
#include "output/run.h"

typedef struct gml_session_desc {
    gml_engine_desc engine;
    const gml_plan *plan;
    gml_run_settings settings;
    const char *output; /* a file, "-" or NULL */
    double start_ns;
} gml_session_desc;

/* Reports its own errors. */
gml_exit gml_session_run(const gml_session_desc *desc);
gml_exit gml_session_profile(const gml_session_desc *desc);
