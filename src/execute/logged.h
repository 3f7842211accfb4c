/* Runs a bound case with an instrumented copy in place of each shader, on the case's own memory.

   gml_logged_open finds the copies. Fill in each log's settings and sizes, call gml_logged_run, and read the replies.
   A log is laid out as its head (shaders/engine/log.h), then `reply_words` or `cleared_words`, which start as 0, then
   `body_words`. The head and the reply come back by themselves, and the rest with gml_logged_fetch. */
#pragma once

#include "execute/execute.h"

typedef struct gml_log_region {
    uint32_t resource_id; /* 0 for none */
    uint32_t texel_bytes;
    uint64_t offset, bytes;
} gml_log_region;

typedef struct gml_step_log {
    const gml_instrumented *copy;
    size_t step; /* the first that writes to it */
    gml_log_region *regions;
    uint32_t region_count;
    uint32_t head_words;
    uint32_t settings[GML_LOG_SEEN_GRID];
    uint32_t reply_words, cleared_words, body_words;
    const uint32_t *reply; /* from the start of the head, until the next run on the context */
    gml_view view;
} gml_step_log;

typedef struct gml_logged {
    gml_arena arena;
    gml_copy_kind kind;
    gml_bound bound; /* with launches of its own */
    gml_step_log *logs;
    size_t log_count;
    size_t *log_of;        /* by step: 1 + an index, or 0 for a step that runs as it is */
    const char **why_not;  /* by step: why a dispatch has no copy */
    uint32_t *first_lines; /* by resource, in one numbering of their cache lines */
    uint64_t line_count;
} gml_logged;

/* An empty one for a number past the last. */
static inline gml_log_region gml_region_of(const gml_step_log *log, uint32_t region) {
    return region < log->region_count ? log->regions[region] : (gml_log_region){0};
}

/* Unless they trace, steps that are bound alike share a log. Close it even if no step has a copy. */
void gml_logged_open(gml_logged *run, const gml_bound *bound, gml_copy_kind kind);
void gml_logged_close(gml_logged *run);
/* After a gml_reset. It takes the care of a first run. */
bool gml_logged_run(gml_logged *run, gml_error *error);
bool gml_logged_fetch(gml_logged *run, const gml_step_log *log, uint32_t first_word, size_t words, void *out,
                      gml_error *error);

/* After a quick run: the gravest kind of stray access, or 0. */
uint32_t gml_logged_gravest(const gml_logged *run);
/* After any other: what an access did when it was first out of range, or NULL if it never was. The text starts with a
   verb and lives in the run's arena. */
const char *gml_logged_stray(gml_logged *run, const gml_step_log *log, size_t access);
