/* Says why a case takes its time: which line wastes traffic, and which unit of the GPU limits it.

   Give gml_explain a bound case that has been verified. It runs tracing copies of the case's shaders, and works out
   from their addresses what a GPU would do: the target, which need not be the device that ran them. The copies'
   outputs are left in place, to be verified like any run's. To predict a time as well, measure the device's rates
   once, and explain for the device itself. */
#pragma once

#include "explain/explanation.h"
#include "timing/ceilings.h"

typedef enum gml_rate_kind {
    GML_RATE_RANDOM_READS, /* these three are lone visits to memory */
    GML_RATE_RANDOM_WRITES,
    GML_RATE_PARTIAL_WRITES,
    GML_RATE_WAITS,            /* loads from memory, each of which needs the one before */
    GML_RATE_CACHE_LINE_READS, /* in the last cache: lines of which one word is wanted, and sectors of whole lines */
    GML_RATE_CACHE_LINE_WRITES,
    GML_RATE_CACHE_SECTOR_READS,
    GML_RATE_CACHE_SECTOR_WRITES,
    GML_RATE_ATOMICS,     /* sectors */
    GML_RATE_TURNS,       /* of atomics at one line */
    GML_RATE_FIRST_CACHE, /* sectors */
    GML_RATE_SHARED,      /* passes */
    GML_RATE_BARRIERS,    /* threads that pass one */
    GML_RATE_WORKGROUPS,
    GML_RATE_DISPATCHES,
    GML_RATE_COUNT
} gml_rate_kind;

/* All of them a nanosecond. */
typedef struct gml_rates {
    double stream[GML_CEILING_NONE];
    double of[GML_RATE_COUNT];
} gml_rates;

bool gml_measure_unit_rates(gml_timer *timer, gml_verifier *verifier, const gml_ceilings *ceilings,
                            const gml_target *target, gml_rates *rates, gml_error *error);

typedef struct gml_explain_desc {
    gml_target target;
    const gml_rates *rates; /* optional */
} gml_explain_desc;

/* The explanation lives in the arena. */
gml_explanation *gml_explain(gml_arena *arena, const gml_bound *bound, const gml_explain_desc *desc, gml_error *error);

/* The distinct bytes that a case reads, plus those that it writes. It need not have been verified, since the copies
   skip what is out of range. It is `unsupported` if some access cannot be counted. */
bool gml_count_useful_bytes(const gml_bound *bound, uint64_t *bytes, gml_error *error);
