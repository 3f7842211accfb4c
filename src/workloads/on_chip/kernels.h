/* The kernels of the on_chip workload, and what their references share. */
#pragma once

#include "case/streams.h"

#include "../../../shaders/on_chip/on_chip.h"

void gml_describe_live_values(gml_case *c);
void gml_describe_branches(gml_case *c);
void gml_describe_barriers(gml_case *c);
void gml_describe_banks(gml_case *c);

/* The words of the first GML_THREAD_PERIOD of `count` threads. Later threads repeat them. */
static inline const gml_array *gml_first_period(gml_case *c, uint32_t count, gml_make_fn make, gml_bytes args) {
    return gml_recipe(c, &(gml_array_desc){GML_MIN(count, GML_THREAD_PERIOD), .make = make, .args = args});
}

static inline gml_slot gml_periodic_output(gml_case *c, uint32_t count, gml_make_fn make, gml_bytes args) {
    return gml_output(c, gml_repeated(c, gml_first_period(c, count, make, args), count));
}

static inline uint32_t gml_churn_steps(uint32_t x, uint32_t steps, uint32_t factor) {
    for (uint32_t k = 0; k < steps; k++)
        x = gml_churn(x, factor);
    return x;
}
