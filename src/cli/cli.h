#pragma once

#include "cli/resident.h"
#include "output/output.h"

typedef enum gml_exit {
    GML_EXIT_DONE = 0,
    GML_EXIT_FAILED = 1,
    GML_EXIT_BAD_INPUT = 2,
    GML_EXIT_NO_DEVICE = 3,
    GML_EXIT_INTERRUPTED = 130
} gml_exit;

/* Optional: gets a run at its end, once it is saved and printed. False fails the command. */
typedef struct gml_run_reader {
    bool (*read)(void *context, gml_runner *runner, const gml_run *run, const gml_run_header *header, gml_error *error);
    void *context;
} gml_run_reader;

typedef struct gml_command {
    int argc;
    char **argv;
    const volatile sig_atomic_t *interrupted; /* NULL: the process's signals interrupt it */
    gml_run_reader reader;
} gml_command;

/* Reports its own errors. After a device has hung, it ends the process. */
gml_exit gml_run_command(gml_resident *resident, const gml_command *command);
