#include "manifest/axis.h"
#include "manifest/plan.h"

#include <string.h>

/* `except` may be NULL. */
static bool axes_agree(const gml_planned_case *base, const gml_planned_case *c, const char *except) {
    const gml_params others = c->point.axes;
    for (size_t i = 0; i < base->point.axes.count; i++) {
        const gml_param *axis = &base->point.axes.items[i];
        /* Most cases list the same axes in the same order, and this runs for every pair of cases. */
        bool in_step = i < others.count && others.items[i].name == axis->name;
        const gml_value *other = in_step ? &others.items[i].value : gml_params_find(others, axis->name);
        if (other && !gml_value_equals(axis->value, *other) && !(except && strcmp(axis->name, except) == 0))
            return false;
    }
    return true;
}

bool gml_is_counterpart_in(const char *variant, const gml_planned_case *base, const gml_planned_case *c) {
    return strcmp(base->variant, variant) == 0 && axes_agree(base, c, NULL);
}

/* NULL when the baseline is a variant, or there is none. */
static const char *baseline_axis(const gml_experiment *experiment) {
    const cJSON *baseline = gml_json(experiment->entry, "baseline");
    return cJSON_IsObject(baseline) ? baseline->child->string : NULL;
}

bool gml_is_a_baseline(const gml_experiment *experiment, const gml_planned_case *c) {
    const char *variant = gml_baseline_variant(experiment);
    if (variant)
        return strcmp(c->variant, variant) == 0;
    const char *axis = baseline_axis(experiment);
    const gml_value *value = axis ? gml_params_find(c->point.axes, axis) : NULL;
    return value && gml_value_equals(*value, gml_checked_value(axis, gml_json(experiment->entry, "baseline")->child,
                                                               c->point.size_bytes));
}

/* A case keeps its variant's name by address. */
static bool differs_only_in(const char *axis, const gml_planned_case *base, const gml_planned_case *c) {
    return (!axis || base->variant == c->variant) && axes_agree(base, c, axis);
}

bool gml_is_baseline_of(const gml_experiment *experiment, const gml_planned_case *base, const gml_planned_case *c) {
    return differs_only_in(baseline_axis(experiment), base, c) && gml_is_a_baseline(experiment, base);
}

static bool same_params(gml_params a, gml_params b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        const gml_value *other = gml_params_find(b, a.items[i].name);
        if (!other || !gml_value_equals(a.items[i].value, *other))
            return false;
    }
    return a.count == b.count;
}

bool gml_at_same_point(const gml_planned_case *a, const gml_planned_case *b) {
    return same_params((gml_params){a->point.axes.items, a->shared_axis_count},
                       (gml_params){b->point.axes.items, b->shared_axis_count});
}

bool gml_is_same_case(const gml_planned_case *a, const gml_planned_case *b) {
    return strcmp(a->variant, b->variant) == 0 && same_params(a->point.axes, b->point.axes);
}
