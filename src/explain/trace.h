/* Private to this folder: a case's trace, and the stages from it to an explanation. */
#pragma once

#include "execute/logged.h"
#include "explain/explain.h"
#include "explain/request.h"

/* These two are laid out as the shader writes them. */
typedef struct gml_logged_access {
    uint16_t site, lane; /* the lane counts through the workgroup */
    uint32_t group, iteration, offset;
    uint32_t more; /* the region; in shared memory, the barriers passed */
} gml_logged_access;

typedef struct gml_touch {
    uint32_t line;
    uint16_t site;
    uint8_t byte, texel_bytes;
    uint32_t time; /* in the order that the target would keep: see log.h */
} gml_touch;

#define GML_MAX_PATTERNS 6

typedef struct gml_pattern_vote {
    gml_pattern pattern;
    double weight, requests;
    gml_sample_request sample;
} gml_pattern_vote;

/* Totals for the step, once they are scaled up. */
typedef struct gml_site_cost {
    double requests, lanes, cost, ideal_cost, collisions, partial_sectors;
    double lines, passes; /* as in gml_request_cost */
    double cache_sectors; /* that a workgroup's loads meet for the first time */
    uint32_t region;
    gml_pattern_vote *votes; /* GML_MAX_PATTERNS of them, once it has a request */
} gml_site_cost;

/* Visits to memory that move little of a line and of its neighbour. Each costs more than its bytes. */
typedef struct gml_lone_visits {
    double count, bytes;
} gml_lone_visits;

/* Between the last cache and memory, in bytes. */
typedef struct gml_traffic {
    double read, written;
    gml_lone_visits reads, writes;
    gml_lone_visits partial_writes; /* which must read first: half of their bytes are read */
} gml_traffic;

typedef struct gml_step_trace {
    const gml_step_log *log;
    uint32_t lanes;
    uint64_t groups, sampled_groups;
    uint32_t period;
    bool with_ends, cut;
    uint64_t *visits; /* by site: exactly, over all workgroups */
    gml_logged_access *accesses;
    gml_touch *touches;
    size_t access_count, touch_count;
    gml_site_cost *costs; /* by site */
    double busiest_line;  /* the turns that atomics take at one cache line */
    double barriers;      /* that workgroups pass before their last access to shared memory */
    gml_traffic traffic;  /* as the case is timed: what stays in the cache costs nothing */
} gml_step_trace;

typedef struct gml_trace {
    gml_arena scratch;
    gml_arena cache_scratch; /* of gml_model_cache, which runs beside gml_count_costs */
    gml_arena *arena;        /* the explanation's */
    gml_explanation *explanation;
    const gml_case *c;
    gml_logged run;
    gml_step_trace *steps; /* those that were logged */
    size_t step_count;
    bool predicts;
    uint32_t line_shift;
    struct gml_cached_line *lines; /* the sampled ones that were touched */
    size_t line_count;
} gml_trace;

static inline const gml_access *gml_access_at(const gml_step_trace *step, uint32_t site) {
    return &step->log->copy->accesses[step->log->copy->sites[site].access];
}

static inline uint64_t gml_threads_of(const gml_step_trace *step) {
    const uint32_t *size = step->log->copy->shader.workgroup;
    return (uint64_t)size[0] * size[1] * size[2];
}

/* A site with the width of its texels, if it has any. */
gml_site gml_site_in(const gml_step_trace *step, uint32_t site, uint32_t texel_bytes);
/* Copies the strings, since the cache of kernels may drop them. */
gml_position gml_keep_position(const gml_trace *trace, gml_position position);
/* These keep only the first of each kind on a line. */
void gml_add_finding(gml_trace *trace, gml_finding_kind kind, const gml_access *access, const char *text);
void gml_add_omission(gml_trace *trace, gml_position position, const char *what, bool hides_traffic);
bool gml_is_same_line(gml_position a, gml_position b);

/* record.c: runs the tracing copies, and leaves their outputs in place. */
bool gml_trace_record(gml_trace *trace, gml_error *error);
/* costs.c: fills a step's costs, and looks for hazards. */
void gml_count_costs(gml_trace *trace, gml_step_trace *step);

/* hazards.c: races, and reads of what nothing wrote, in shared memory. NULL for a shader without any. */
typedef struct gml_hazards gml_hazards;
gml_hazards *gml_hazards_create(gml_arena *arena, gml_trace *trace, const gml_step_trace *step);
void gml_hazards_search(gml_hazards *hazards, const gml_logged_access *group, size_t count);

/* order.c */
void gml_set_order(const gml_trace *trace, const gml_step_trace *step, double visits, uint32_t *settings);
void gml_sort_touches(gml_step_trace *step);

/* cache.c */
typedef struct gml_line_bytes {
    uint32_t bits[GML_LINE_BYTES / 32];
} gml_line_bytes;

typedef struct gml_cached_line {
    uint32_t number;
    gml_line_bytes read, written;                  /* in the whole run */
    gml_line_bytes valid, dirty;                   /* while it is in the cache */
    uint32_t step, arrival;                        /* the latter counts the lines that came in before */
    uint32_t lone_bytes;                           /* fetched, if nothing near them was */
    uint32_t neighbours_dirty, neighbours_partial; /* bytes that its neighbour left to be written with its own */
    uint32_t newer, older;                         /* 1 + an index */
    bool is_cached, was_fetched;
} gml_cached_line;

void gml_model_cache(gml_trace *trace);

/* lines.c, records.c and limits.c fill their parts of the explanation. */
void gml_collect_lines(gml_trace *trace);
const gml_pattern_vote *gml_typical_request(const gml_site_cost *cost);
const char *gml_resource_name(const gml_trace *trace, const gml_step_trace *step, uint32_t site);
void gml_collect_records(gml_trace *trace);
void gml_predict(gml_trace *trace, const gml_rates *rates);
