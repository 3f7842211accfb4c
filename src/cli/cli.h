#pragma once

#include "run/runner.h"

typedef enum gml_exit {
    GML_EXIT_DONE = 0,
    GML_EXIT_FAILED = 1,
    GML_EXIT_BAD_INPUT = 2,
    GML_EXIT_NO_DEVICE = 3,
    GML_EXIT_INTERRUPTED = 130
} gml_exit;

/* Where tests break things, to show that the engine notices. The product sets none of these. */
typedef struct gml_seams {
    void (*disguise_driver)(void);
    void (*weaken_device)(gml_device *device);
    gml_faults faults;
    double (*replace_time)(gml_timed what, const gml_case *c, double ns);
} gml_seams;

gml_exit gml_main(int argc, char **argv, gml_seams seams);
