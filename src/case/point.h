/* One variant at one point of the axes: what the plan hands to a workload. */
#pragma once

#include "base/arena.h"
#include "case/value.h"

typedef struct gml_param {
    const char *name;
    gml_value value;
} gml_param;

typedef struct gml_params {
    gml_param *items;
    size_t count;
} gml_params;

#define GML_MAX_CHOICES 8

typedef struct gml_point {
    const char *shader_dir;
    const char *shader; /* the variant's, or NULL */
    gml_params axes;    /* with size_bytes and cache; with the experiment and variant, the case's identity */
    gml_params defines; /* the variant's over the experiment's; a macro's name may end in its parameters */
    uint64_t size_bytes;
    uint32_t seed;
    bool cold;
    /* For the workload that the manifest itself describes. */
    const struct gml_custom_variant *custom;
    const char *manifest_dir;
    uint8_t picks[GML_MAX_CHOICES]; /* set by the engine: a candidate for each of the case's tuned kernels */
} gml_point;

const gml_value *gml_params_find(gml_params params, const char *name);
/* With its own copies of the names, for numbers that outlive their source. */
gml_params gml_params_copy(gml_arena *arena, gml_params params);
/* An axis, else a constant, else NULL. */
const gml_value *gml_point_find(const gml_point *point, const char *name);
/* UPPER_CASE names reach the shader as macros. */
bool gml_is_macro_name(const char *name);
/* An axis whose name ends in _bytes holds sizes. */
bool gml_is_size_name(const char *name);
