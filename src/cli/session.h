/* Takes a plan through a runner, tells the user how it goes, and saves the run as it grows. */
#pragma once

#include "cli/cli.h"
#include "cli/options.h"
#include "output/output.h"

/* A manifest and the cases that the options choose from it. */
typedef struct gml_selection {
    gml_manifest manifest;
    gml_plan plan;
} gml_selection;

typedef struct gml_session_desc {
    const gml_options *options;
    gml_runner_desc runner;               /* without a listener */
    const gml_selection *selection, *old; /* `old` is NULL unless the run is against it */
    const volatile sig_atomic_t *interrupted;
    double start_ns;
    gml_resident *resident;
    gml_run_reader reader;
} gml_session_desc;

/* Tells why a runner stopped before the first case. An empty run is not saved, lest it replace an earlier one. */
gml_exit gml_session_give_up(const gml_runner *runner);
/* Reports its own errors. */
gml_exit gml_session_run(const gml_session_desc *desc);
