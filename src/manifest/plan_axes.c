/* Reads the axes of a sweep, and applies the request to them. */
#include "base/numbers.h"
#include "manifest/json_file.h"
#include "manifest/planning.h"

#include <string.h>

gml_axis *gml_find_axis(gml_axis_set *set, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->axes[i].name, name) == 0)
            return &set->axes[i];
    return NULL;
}

static bool put_axis(gml_planning *job, gml_axis_set *set, gml_axis axis) {
    gml_axis *place = gml_find_axis(set, axis.name);
    if (!place && set->count == GML_MAX_AXES)
        return GML_FAIL(job->error, "there are more than the limit of %d axes", GML_MAX_AXES);
    *(place ? place : &set->axes[set->count++]) = axis;
    return true;
}

static gml_axis one_value(gml_planning *job, const char *name, gml_value value) {
    return (gml_axis){name, gml_arena_copy(&job->plan->arena, &value, sizeof value), 1};
}

/* `*asked` tells whether the command line replaced its values. */
static bool apply_request(gml_planning *job, gml_axis *axis, bool *asked) {
    const gml_request *request = job->request;
    *asked = request->cache && strcmp(axis->name, "cache") == 0;
    if (*asked)
        *axis = one_value(job, axis->name, (gml_value){.text = request->cache});
    for (size_t i = 0; i < request->axis_count; i++) {
        const gml_axis_request *wanted = &request->axes[i];
        gml_nearest_offer(&job->axis_hints[i], axis->name);
        if (strcmp(wanted->name, axis->name) != 0)
            continue;
        *asked = job->axis_met[i] = true;
        if (!gml_axis_replace(&job->plan->arena, axis, wanted->values.items, wanted->values.count, job->size,
                              job->error))
            return GML_FAIL(job->error, "--axis %s: %s", wanted->name, job->error->text);
    }
    return true;
}

static bool is_tuned(const gml_planning *job, const char *name) {
    const gml_experiment *experiment = job->planned->experiment;
    bool found = gml_json(gml_json(experiment->entry, "tune"), name);
    for (size_t i = 0; i < experiment->variant_count && experiment->is_tuned; i++)
        found |= gml_json(gml_json(experiment->variants[i].entry, "tune"), name) != NULL;
    return found;
}

bool gml_add_axes(gml_planning *job, gml_axis_set *set, const cJSON *owner) {
    const cJSON *axes = gml_json(owner, "axes");
    const cJSON *defines = gml_json(owner, "defines");
    bool asked = false;
    GML_EACH (source, axes) {
        gml_axis axis = gml_axis_read(&job->plan->arena, source, job->size, job->plan->quick_axes);
        if (!apply_request(job, &axis, &asked) || !put_axis(job, set, axis))
            return false;
    }
    GML_EACH (define, defines) { /* --axis can sweep a constant */
        gml_axis axis = one_value(job, define->string, gml_json_value(define));
        if (!is_tuned(job, define->string) &&
            (!apply_request(job, &axis, &asked) || (asked && !put_axis(job, set, axis))))
            return false;
    }
    return true;
}

bool gml_add_default_axis(gml_planning *job, gml_axis_set *set, const char *name, gml_value value) {
    gml_axis axis = one_value(job, name, value);
    bool asked = false;
    return gml_find_axis(set, name) || (apply_request(job, &axis, &asked) && put_axis(job, set, axis));
}

bool gml_add_space(gml_planning *job, const gml_variant *variant, gml_axis_set *own, const gml_search_space **result) {
    const gml_experiment *experiment = job->planned->experiment;
    gml_arena *arena = &job->plan->arena;
    const cJSON *const tunes[] = {gml_json(experiment->entry, "tune"), gml_json(variant->entry, "tune")};
    gml_axis_set tuned = {0};
    bool asked = false;
    for (size_t i = 0; i < GML_COUNT(tunes); i++)
        GML_EACH (source, tunes[i]) {
            gml_axis axis = gml_axis_read(arena, source, job->size, job->plan->quick_axes);
            if (!gml_find_axis(own, axis.name) && !(apply_request(job, &axis, &asked) && put_axis(job, &tuned, axis)))
                return false;
        }
    gml_search_space space = {gml_arena_copy(arena, tuned.axes, tuned.count * sizeof *tuned.axes), tuned.count,
                              .where = {experiment->where, variant->where},
                              .slow = job->request->full || job->request->quick ? NULL : variant->slow};
    if (tuned.count && !gml_space_finish(arena, &space, job->error))
        return GML_FAIL(job->error, "variant %s: %s", variant->name, job->error->text);
    *result = tuned.count ? gml_arena_copy(arena, &space, sizeof space) : NULL;
    return true;
}
