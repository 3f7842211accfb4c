/* The sizes of workgroups and tiles: what a case may ask for, and what the device allows. */
#pragma once

#include "case/case.h"

/* Each gives `value`, which the case calls `name`, and rejects the case if it breaks the rule. */
uint32_t gml_power_of_two(gml_case *c, const char *name, uint32_t value);
uint32_t gml_multiple_of_4(gml_case *c, const char *name, uint32_t value);

/* WORKGROUP, if the case sets it. */
uint32_t gml_workgroup_or(gml_case *c, uint32_t fallback, uint32_t min);
/* PER_THREAD, for a kernel that loads 16 bytes at a time. */
uint32_t gml_vector_words(gml_case *c, uint32_t fallback);

/* For a kernel that divides its workgroup by SUBGROUP_SIZE. Skips the case where that is not exact. */
void gml_require_whole_subgroups(gml_case *c, uint32_t workgroup);
/* The same for one that pins its own size. */
void gml_require_subgroups_of(gml_case *c, uint32_t workgroup, uint32_t lanes);

static inline uint32_t gml_widest_workgroup(const gml_device *device) {
    return GML_MIN(device->max_workgroup_threads, device->max_workgroup[0]);
}

/* The largest power of two, up to `threads`, that a workgroup can have. */
static inline uint32_t gml_workgroup_up_to(const gml_device *device, uint32_t threads) {
    return (uint32_t)gml_floor_pow2(GML_MIN(threads, gml_widest_workgroup(device)));
}

/* Not every driver tells. */
static inline uint32_t gml_compute_units_or(const gml_device *device, uint32_t guess) {
    return device->compute_units ? device->compute_units : guess;
}
