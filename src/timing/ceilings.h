/* The device's limits, measured as verified cases like any other. */
#pragma once

#include "timing/timing.h"
#include "verify/verify.h"

typedef struct gml_ceilings {
    double rate[GML_CEILING_NONE]; /* GB/s, or GFLOP/s */
    uint64_t last_cache_bytes;
    uint64_t size_bytes;
    bool bound_by_memory; /* a CPU device's shaders are bound by their code instead */
    gml_clocks fastest_clocks_then;
    bool clock_unsteady;
} gml_ceilings;

/* Optional: verifies their cases ahead, which is work for the time in which the clock rises. */
void gml_verify_ceilings(gml_verifier *verifier);
/* It comes before the first case is sampled, since it also sizes the eviction. */
bool gml_measure_ceilings(gml_timer *timer, gml_verifier *verifier, gml_ceilings *ceilings, gml_error *error);
/* The rate of another of the engine's own cases, with a warm cache. The point needs no folder and no seed. */
bool gml_measure_own_case(gml_timer *timer, gml_verifier *verifier, gml_describe_fn describe, const gml_point *point,
                          double *rate, gml_error *error);
/* For another context of a device whose ceilings are known. */
bool gml_prepare_eviction(gml_timer *timer, const gml_ceilings *ceilings, gml_error *error);

/* In the unit of the work's ceiling. */
double gml_rate(const gml_work_desc *work, double ns);
