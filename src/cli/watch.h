/* --watch: the files that a command has read, and what it last measured. Unless it is on, these functions do nothing.

   A file's version is noted before it is read, so that a save during a measurement is not missed. */
#pragma once

#include "run/history.h"

/* Zero-initialise. */
typedef struct gml_watch {
    bool is_on;
    const volatile sig_atomic_t *interrupted;
    struct gml_watched_file {
        char *path;
        uint64_t version;
        bool is_wanted; /* by the latest command */
    } * files;
    size_t file_count;
    uint64_t assumptions_key; /* of those that were printed last */
    gml_history history;
} gml_watch;

void gml_watch_files(gml_watch *watch, gml_texts paths);
/* Forgets the files that have not been given since the last wait. */
void gml_watch_drop_others(gml_watch *watch);
/* Returns once a file has changed and all are at rest; false after an interrupt. */
bool gml_watch_wait(gml_watch *watch);
void gml_watch_free(gml_watch *watch);
