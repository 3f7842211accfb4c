/* Decides which points of a sweep become cases. */
#include "base/numbers.h"
#include "manifest/planning.h"

#include <stdlib.h>
#include <string.h>

#define EFFORT_FOR_A_FIRST_CONFIGURATION 200000

/* Leaves `*result` as it is without a condition, and without the device that the condition asks about. */
static bool holds(gml_planning *job, const gml_expression *condition, const char *key, const gml_point *point,
                  bool *result) {
    gml_value value;
    if (!condition)
        return true;
    if (gml_expression_number(condition, (gml_scope){point, job->limits.device}, &value, job->error)) {
        *result = value.number != 0;
        return true;
    }
    job->is_provisional |= job->error->unsupported;
    return job->error->unsupported || GML_FAIL(job->error, "%s: %s", key, job->error->text);
}

/* Whatever the order of the axes. Never 0. */
static uint64_t case_key(const gml_experiment *experiment, const gml_planned_case *c) {
    uint64_t key = gml_hash(GML_HASH_START, experiment->id, strlen(experiment->id) + 1);
    key = gml_hash(key, c->variant, strlen(c->variant));
    for (size_t i = 0; i < c->point.axes.count; i++) {
        const gml_param *axis = &c->point.axes.items[i];
        const int64_t rest = (int64_t)axis->value.rest;
        uint64_t hash = gml_hash(GML_HASH_START, axis->name, strlen(axis->name) + 1);
        hash = axis->value.text ? gml_hash(hash, axis->value.text, strlen(axis->value.text))
                                : GML_HASH(GML_HASH(hash, axis->value.number), rest);
        key += GML_HASH(hash, hash);
    }
    return GML_MAX(key, 1);
}

/* False if it was there already. */
static bool remember(uint64_t *keys, uint64_t key) {
    size_t slot = key % GML_KEY_SLOTS;
    while (keys[slot] && keys[slot] != key)
        slot = (slot + 1) % GML_KEY_SLOTS;
    bool is_new = !keys[slot];
    keys[slot] = key;
    return is_new;
}

/* Adds the tuned names to its axes, which have room. If the first is hard to find, it is left to the search. */
static bool take_first_configuration(gml_planning *job, gml_planned_case *c, bool *exists) {
    gml_arena arena = {0};
    gml_params *axes = &c->point.axes;
    for (size_t i = 0; i < c->space->axis_count; i++)
        axes->items[axes->count++] = (gml_param){c->space->axes[i].name};
    gml_space_view *view = gml_space_view_create(&arena, c, job->limits.device);
    const gml_configurations first = gml_space_list(view, 1, EFFORT_FOR_A_FIRST_CONFIGURATION);
    *exists = first.count || !first.is_whole;
    gml_space_allows(view, first.items[0], job->error);
    memcpy(axes->items, view->planned.point.axes.items, axes->count * sizeof *axes->items);
    free(first.items);
    gml_arena_free(&arena);
    return !job->error->text[0] || job->error->unsupported;
}

bool gml_add_case(gml_planning *job, const gml_variant *variant, gml_planned_case c) {
    gml_plan *plan = job->plan;
    bool wanted = true;
    bool slow = false;
    if (c.space ? !take_first_configuration(job, &c, &wanted)
                : !holds(job, job->planned->experiment->where, "where", &c.point, &wanted) ||
                      (wanted && !holds(job, variant->where, "where", &c.point, &wanted)) ||
                      (wanted && !holds(job, variant->slow, "slow", &c.point, &slow)))
        return false;
    if (!wanted || (job->is_provisional && plan->case_count == GML_MAX_CASES))
        return true;
    if (slow && !job->request->full && !job->request->quick) {
        job->planned->slow_points_left_out++;
        return true;
    }
    if (!remember(job->keys, case_key(job->planned->experiment, &c)))
        return true;
    if (plan->case_count == GML_MAX_CASES)
        return GML_FAIL(job->error, "the run is past the limit of %d cases", GML_MAX_CASES);
    c.point.axes.items = gml_arena_copy(&plan->arena, c.point.axes.items, c.point.axes.count * sizeof(gml_param));
    *GML_APPEND(&plan->arena, plan->cases, plan->case_count) = c;
    job->planned->case_count++;
    return true;
}
