/* One request: what the lanes of a subgroup do at one site in one iteration. */
#pragma once

#include "explain/explanation.h"

typedef struct gml_request {
    gml_space space;
    gml_access_kind kind;
    uint32_t lanes;
    uint32_t bytes, used_bytes; /* of a lane. Its address is a multiple of the first */
    /* A byte offset, with the region in the upper half; or GML_IDLE_LANE. */
    uint64_t addresses[GML_MAX_LANES];
} gml_request;

typedef struct gml_request_cost {
    uint32_t active_lanes;
    uint32_t cost, ideal_cost; /* passes in shared memory, and else sectors */
    uint32_t collisions;
    uint32_t partial_sectors; /* that a store does not fill */
    uint32_t lines, passes;   /* the cache lines of the sectors, and the passes through the banks of the first cache */
} gml_request_cost;

gml_request_cost gml_request_cost_on(const gml_target *target, const gml_request *request);

typedef enum gml_pattern_kind {
    GML_ONE_LANE,
    GML_ONE_ADDRESS,
    GML_NEIGHBOURS, /* `number` bytes into a sector */
    GML_ROWS,       /* of `number` neighbouring lanes */
    GML_STRIDED,    /* `number` bytes apart */
    GML_SCATTERED
} gml_pattern_kind;

typedef struct gml_pattern {
    gml_pattern_kind kind;
    uint32_t number;
} gml_pattern;

gml_pattern gml_pattern_of(const gml_target *target, const gml_request *request);
/* Sets the line's pattern in words, and its advice if it `matters`. `is_record`: it reads an array of structures. */
void gml_put_in_words(gml_arena *arena, const gml_target *target, gml_pattern pattern, bool is_record, bool matters,
                      gml_line_cost *line);
