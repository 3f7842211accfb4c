#pragma once

#include "cli/cli.h"

/* The whole program: one command, or a worker's many. */
gml_exit gml_main(int argc, char **argv, gml_seams seams);
