/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct gml_progress {
    bool shown;
    double start_ns, drawn_ns;
    int drawn_width;
} gml_progress;

gml_progress gml_progress_start(bool wanted);
void gml_progress_draw(gml_progress *progress, size_t done, size_t total, const char *label);
/* Call it before printing anything else. */
void gml_progress_clear(gml_progress *progress);
