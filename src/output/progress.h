/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct gml_progress {
    bool shown;
    size_t done, total;
    double start_ns, drawn_ns;
    int drawn_width;
} gml_progress;

gml_progress gml_progress_create(bool wanted);
void gml_progress_restart(gml_progress *progress, size_t total);
void gml_progress_draw(gml_progress *progress, const char *label);
/* Call it before printing anything else. */
void gml_progress_clear(gml_progress *progress);
