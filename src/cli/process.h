/* What belongs to the whole process: its signals and its console. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

/* Lets the terminal show UTF-8 until the process ends. */
void gml_use_utf8_console(void);

/* A stream to where standard output goes now, whatever gml_print_to does later. NULL on failure. */
FILE *gml_take_standard_output(void);
/* Sends standard output to a file, or with NULL nowhere. */
bool gml_print_to(const char *path);

/* After this, Ctrl-C or a request to terminate only sets the flag; a second Ctrl-C ends the process. */
volatile sig_atomic_t *gml_catch_interrupts(void);
