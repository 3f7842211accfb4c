/* Private to the comparer: when one value is close enough to another. */
#pragma once

#include "base/numbers.h"
#include "case/scalar.h"

#include <math.h>

#define GML_CHUNK 1024 /* scalars that are handled at a time, in a core's first cache */
#define GML_MAX_FLOORS 4

/* A value passes if |got - want| <= absolute + max(relative * |want|, floor). */
typedef struct gml_bound {
    double absolute, relative;
    /* For sums that cancel. The last entry whose `from` is at most |want| applies; both rise from entry to entry. */
    struct {
        double from, error;
    } floors[GML_MAX_FLOORS];
    uint32_t floor_count;
    bool nan_matches_nan;
} gml_bound;

/* Infinite where only one of the two is NaN or infinite. */
static inline double gml_float_error(const gml_bound *bound, double got, double want) {
    if (got == want || (bound->nan_matches_nan && isnan(got) && isnan(want)))
        return 0;
    double error = fabs(got - want);
    return isnan(error) ? INFINITY : error;
}

static inline bool gml_float_passes(const gml_bound *bound, double error, double want) {
    double allowed = bound->relative * fabs(want);
    for (uint32_t i = 0; i < bound->floor_count && bound->floors[i].from <= fabs(want); i++)
        allowed = GML_MAX(allowed, bound->floors[i].error);
    return error == 0 || (error < INFINITY && error <= bound->absolute + allowed);
}

/* A scalar as an unsigned key of the same order. Integers keep their distances; -0 is 0, and every NaN is the last. */
uint64_t gml_key_of(gml_type type, const void *scalar);
gml_label gml_key_label(gml_type type, uint64_t key);
/* Gives the absolute error too. Integers are exact at all 64 bits. */
bool gml_key_passes(gml_type type, const gml_bound *bound, uint64_t got, uint64_t want, double *error);

/* At most GML_CHUNK floats of any width, as doubles: in `room`, or where they are. */
const double *gml_widen(gml_type type, const void *from, size_t count, double *room);

/* A quick test of at most GML_CHUNK scalars, which raises `*largest_error` if true. After false, ask of each one. */
bool gml_all_surely_pass(gml_type type, const gml_bound *bound, const void *got, const void *want, size_t count,
                         double *largest_error);
