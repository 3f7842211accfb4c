#define _GNU_SOURCE // NOLINT(*-reserved-identifier,cert-dcl*): for sigaction
#include "cli/process.h"

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    interrupted = 1;
    if (number == SIGINT)
        signal(SIGINT, SIG_DFL);
}

#ifdef _WIN32
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

/* Arguments and paths are UTF-8 through cmake/windows.manifest. The console has a code page of its own, which
   outlives the process. */
static UINT console_code_page;

static void restore_console(void) {
    fflush(stdout);
    SetConsoleOutputCP(console_code_page);
}

void gml_use_utf8_console(void) {
    console_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

volatile sig_atomic_t *gml_catch_interrupts(void) {
    signal(SIGINT, note_interrupt);
    signal(SIGBREAK, note_interrupt);
    return &interrupted;
}
#else
void gml_use_utf8_console(void) {}

volatile sig_atomic_t *gml_catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    return &interrupted;
}
#endif
