#include "plan/axis.h"
#include "plan/plan.h"

#include <string.h>

static bool axes_agree(const gml_planned_case *base, const gml_planned_case *c, const char *except) {
    for (size_t i = 0; i < base->point.axes.count; i++) {
        const gml_param *axis = &base->point.axes.items[i];
        const gml_value *other = gml_params_find(c->point.axes, axis->name);
        if (other && strcmp(axis->name, except) != 0 && !gml_value_equals(axis->value, *other))
            return false;
    }
    return true;
}

bool gml_is_twin_in(const char *variant, const gml_planned_case *base, const gml_planned_case *c) {
    return strcmp(base->variant, variant) == 0 && axes_agree(base, c, "");
}

bool gml_is_baseline_of(const gml_experiment *experiment, const gml_planned_case *base, const gml_planned_case *c) {
    const char *variant = gml_baseline_variant(experiment);
    if (variant)
        return gml_is_twin_in(variant, base, c);
    const cJSON *axis = gml_json(experiment->entry, "baseline")->child;
    const gml_value *value = axis ? gml_params_find(base->point.axes, axis->string) : NULL;
    gml_value wanted;
    gml_error ignored; /* loading the manifest has checked it */
    return value && strcmp(base->variant, c->variant) == 0 &&
           gml_axis_value(axis->string, axis, base->point.size_bytes, &wanted, &ignored) &&
           gml_value_equals(*value, wanted) && axes_agree(base, c, axis->string);
}

void gml_plan_link_baselines(gml_plan *plan) {
    for (size_t e = 0; e < plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &plan->experiments[e];
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++) {
            gml_planned_case *c = &plan->cases[i];
            bool is_its_own = gml_is_baseline_of(planned->experiment, c, c);
            for (size_t j = 0; j < planned->case_count && !is_its_own && !c->point.baseline; j++)
                if (gml_is_baseline_of(planned->experiment, &plan->cases[planned->first_case + j], c))
                    c->point.baseline = &plan->cases[planned->first_case + j].point;
        }
    }
}
