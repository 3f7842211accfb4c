/* What the files that build a plan share. */
#pragma once

#include "manifest/axis.h"
#include "manifest/space.h"

#define GML_MAX_AXES 32
#define GML_KEY_SLOTS (3 * GML_MAX_CASES)

typedef struct gml_axis_set {
    gml_axis axes[GML_MAX_AXES];
    size_t count;
} gml_axis_set;

typedef struct gml_planning {
    gml_plan *plan;
    const gml_manifest *manifest;
    const gml_request *request;
    gml_plan_limits limits;
    gml_error *error;
    double points;
    bool is_provisional;          /* a device may thin the cases out */
    uint64_t *keys;               /* a hash set of the cases so far, since sweeps may overlap */
    bool *variant_met, *axis_met; /* for each one that the request names */
    gml_nearest *variant_hints, *axis_hints;

    gml_planned_experiment *planned;
    uint64_t size;
} gml_planning;

/* plan_axes.c: axes as the manifest gives them and the request changes them. */
gml_axis *gml_find_axis(gml_axis_set *set, const char *name);
bool gml_add_axes(gml_planning *job, gml_axis_set *set, const cJSON *owner);
/* Unless the set has an axis of that name. */
bool gml_add_default_axis(gml_planning *job, gml_axis_set *set, const char *name, gml_value value);
/* Of the variant's tuned names that are not among its `own` axes; NULL if there is none. */
bool gml_add_space(gml_planning *job, const gml_variant *variant, gml_axis_set *own, const gml_search_space **result);

/* plan_cases.c: adds the case, unless a condition rules it out or the plan has it already. */
bool gml_add_case(gml_planning *job, const gml_variant *variant, gml_planned_case c);
