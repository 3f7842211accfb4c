/* What belongs to the whole process: its signals and its console. */
#pragma once

#include <signal.h>

/* Lets the terminal show UTF-8 until the process ends. */
void gml_use_utf8_console(void);

/* After this, Ctrl-C or a request to terminate only sets the flag; a second Ctrl-C ends the process. */
volatile sig_atomic_t *gml_catch_interrupts(void);
