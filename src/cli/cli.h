#pragma once

#include "measure/engine.h"

typedef enum gml_exit {
    GML_EXIT_DONE = 0,
    GML_EXIT_FAILED = 1,
    GML_EXIT_BAD_INPUT = 2,
    GML_EXIT_NO_DEVICE = 3,
    GML_EXIT_INTERRUPTED = 130
} gml_exit;

gml_exit gml_main(int argc, char **argv, gml_seams seams);
