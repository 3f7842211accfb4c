/* What explaining a case gives, as plain data. docs/explain.md says what each figure means. */
#pragma once

#include "shader/instrument.h"

#define GML_MAX_LANES 128
#define GML_IDLE_LANE UINT64_MAX
#define GML_BANK_BYTES 4

/* The GPU that the counts are for. */
typedef struct gml_target {
    const char *name;
    uint32_t vendor_id;
    uint32_t lanes, sector_bytes, banks;
    uint32_t fetch_bytes; /* the least that a read takes from memory */
    uint64_t cache_bytes;
    uint32_t resident_threads; /* 0 if unknown */
} gml_target;

typedef struct gml_sample_request {
    uint32_t lanes, bytes, cost, ideal_cost;
    uint64_t addresses[GML_MAX_LANES]; /* byte offsets, or GML_IDLE_LANE */
} gml_sample_request;

/* All accesses of one kind to one resource on one line. Counts are totals for one run. */
typedef struct gml_line_cost {
    gml_position position;
    const char *source, *resource, *buffer; /* the first and the last may be NULL */
    gml_space space;
    gml_access_kind kind;
    double requests, lanes, cost, ideal_cost, collisions;
    const char *pattern, *advice; /* the advice is "" for a good line */
    gml_sample_request sample;
} gml_line_cost;

typedef struct gml_field_use {
    gml_record_field field;
    double used_bytes, unused_bytes;
} gml_field_use;

typedef struct gml_record_use {
    const char *resource, *advice;
    uint32_t stride;
    double fetched_bytes, unused_bytes;
    gml_field_use *fields;
    size_t field_count;
} gml_record_use;

typedef enum gml_finding_kind { GML_RACE, GML_UNWRITTEN, GML_OUT_OF_RANGE } gml_finding_kind;

typedef struct gml_finding {
    gml_finding_kind kind;
    gml_position position;
    const char *resource, *text;
} gml_finding;

typedef struct gml_omission {
    gml_position position; /* without a file, for a step that is no shader */
    const char *what;
    bool hides_traffic; /* of a shader, to memory */
} gml_omission;

typedef struct gml_source_text {
    const char *name, *text;
} gml_source_text;

typedef enum gml_limit {
    GML_LIMIT_MEMORY,
    GML_LIMIT_RANDOM_READS,
    GML_LIMIT_PARTIAL_WRITES,
    GML_LIMIT_CACHE,
    GML_LIMIT_FIRST_CACHE,
    GML_LIMIT_SHARED,
    GML_LIMIT_ATOMICS,
    GML_LIMIT_ARITHMETIC,
    GML_LIMIT_LAUNCH,
    GML_LIMIT_LATENCY,
    GML_LIMIT_BARRIERS,
    GML_LIMIT_UNKNOWN
} gml_limit;

typedef struct gml_explanation {
    gml_target target;
    bool has_run; /* else nothing could be traced */
    bool lanes_as_run, cut;
    uint64_t workgroups, sampled_workgroups;
    bool has_traffic; /* the next three are known */
    double memory_read_bytes, memory_written_bytes, useful_bytes;
    double predicted_ns; /* 0 without rates */
    double limits_ns[GML_LIMIT_UNKNOWN];
    gml_line_cost *lines; /* the most wasteful first */
    gml_record_use *records;
    gml_finding *findings;
    gml_omission *omissions;
    gml_source_text *sources;
    size_t line_count, record_count, finding_count, omission_count, source_count;
} gml_explanation;

/* After the traced run's outputs have failed their check. The findings stay, since they may say why. */
void gml_explanation_discard_counts(gml_arena *arena, gml_explanation *explanation, const char *fault);
/* The largest limit, unless it explains less than half of the measured time or is more than twice that time. */
gml_limit gml_explanation_limit(const gml_explanation *explanation, double measured_ns);
/* Whether the memory could not have moved the modelled traffic in the measured time. */
bool gml_explanation_overstates_traffic(const gml_explanation *explanation, double measured_ns);
/* Fails, and names the line, if `now` moves more data or has more conflicts than `before`. */
bool gml_explanation_is_no_worse(const gml_explanation *now, const gml_explanation *before, gml_error *error);

const char *gml_limit_name(gml_limit limit);
const char *gml_space_name(gml_space space);
const char *gml_access_name(gml_access_kind kind);
const char *gml_finding_name(gml_finding_kind kind);

/* By its name, in any case. The error lists those that there are. */
const gml_target *gml_target_named(const char *name, gml_error *error);
/* The device itself if it is a GPU, and else the first target. `last_cache_bytes` is as measured, or 0. */
gml_target gml_target_of(const gml_device *device, uint64_t last_cache_bytes);
