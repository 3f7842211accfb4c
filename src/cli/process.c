#define _GNU_SOURCE // NOLINT(*-reserved-identifier,cert-dcl*): for sigaction
#include "cli/process.h"

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    interrupted = 1;
    if (number == SIGINT)
        signal(SIGINT, SIG_DFL);
}

#ifdef _WIN32
#include <io.h>
#include <stdlib.h>
#include <windows.h>

#define NOWHERE "NUL"

FILE *gml_take_standard_output(void) { return _fdopen(_dup(1), "wb"); }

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
#include <fcntl.h>

#define NOWHERE "/dev/null"

FILE *gml_take_standard_output(void) { return fdopen(fcntl(1, F_DUPFD_CLOEXEC, 3), "wb"); }

void gml_use_utf8_console(void) {}

volatile sig_atomic_t *gml_catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    return &interrupted;
}
#endif

/* A freopen that fails closes the stream for good. */
bool gml_print_to(const char *path) {
    FILE *probe = fopen(path ? path : NOWHERE, "wb");
    return probe && fclose(probe) == 0 && freopen(path ? path : NOWHERE, "wb", stdout);
}
