#include "case/case.h"

#include <string.h>

#define LANES_AXIS "SUBGROUP_LANES"
#define MOST_LANES 128
#define LARGEST_VALUE (1U << 24)

static bool device_allows(const gml_device *device, const gml_candidate *shape) {
    for (size_t i = 0; i < GML_MAX_SHAPE_VALUES && shape->names[i]; i++)
        if (strcmp(shape->names[i], "WORKGROUP") == 0 &&
            shape->values[i] > GML_MIN(device->max_workgroup_threads, device->max_workgroup[0]))
            return false;
    return shape->subgroup_size == device->subgroup_size ||
           (device->has[GML_FEATURE_FIXED_SUBGROUPS] && shape->subgroup_size >= device->min_subgroup_size &&
            shape->subgroup_size <= device->max_subgroup_size);
}

static gml_candidate complete(const gml_device *device, const gml_candidates *candidates, size_t index) {
    gml_candidate shape = candidates->shapes[index];
    memcpy((void *)shape.names, (const void *)candidates->names, sizeof shape.names);
    shape.subgroup_size = shape.subgroup_size ? shape.subgroup_size : device->subgroup_size;
    return shape;
}

static bool is_listed(const gml_open_choice *choice, const gml_candidate *shape) {
    for (size_t i = 0; i < choice->count; i++)
        if (choice->shapes[i].subgroup_size == shape->subgroup_size &&
            memcmp(choice->shapes[i].values, shape->values, sizeof shape->values) == 0)
            return true;
    return false;
}

/* If the device allows none, the first stands, and the engine finds the reason to skip the case. */
static gml_open_choice list_allowed(const gml_case *c, const gml_candidates *candidates) {
    gml_open_choice choice = {candidates->shader ? candidates->shader : c->point->shader,
                              {complete(c->device, candidates, 0)},
                              .bytes = candidates->bytes,
                              .is_shared = candidates->ignores_axes,
                              .first_step = c->step_count};
    choice.key = choice.shader ? gml_hash(GML_HASH_START, choice.shader, strlen(choice.shader)) : 0;
    for (size_t i = 0; i < GML_MAX_CANDIDATES && candidates->shapes[i].values[0]; i++) {
        const gml_candidate shape = complete(c->device, candidates, i);
        if (!device_allows(c->device, &shape) || is_listed(&choice, &shape))
            continue;
        choice.shapes[choice.count++] = shape;
        choice.key = GML_HASH(GML_HASH(choice.key, shape.values), shape.subgroup_size);
    }
    choice.count = GML_MAX(choice.count, 1);
    return choice;
}

/* Gives whether the case names any part of the shape. */
static bool apply_axes(gml_case *c, gml_candidate *shape) {
    bool any = gml_point_find(c->point, LANES_AXIS) != NULL;
    shape->subgroup_size = gml_param_or(c, LANES_AXIS, shape->subgroup_size, 1, MOST_LANES);
    for (size_t i = 0; i < GML_MAX_SHAPE_VALUES && shape->names[i]; i++) {
        any |= gml_point_find(c->point, shape->names[i]) != NULL;
        shape->values[i] = gml_param_or(c, shape->names[i], shape->values[i], i == 0, LARGEST_VALUE);
    }
    return any;
}

gml_candidate gml_fit(gml_case *c, const gml_candidates *candidates) {
    const gml_open_choice choice = list_allowed(c, candidates);
    gml_candidate first = choice.shapes[0];
    if ((!candidates->ignores_axes && apply_axes(c, &first)) || !choice.shader)
        return first;
    size_t index = 0;
    while (index < c->choice_count && c->choices[index].key != choice.key)
        index++;
    if (index == GML_MAX_CHOICES) {
        gml_reject(c, "%s is past the limit of %d tuned kernels a case", choice.shader, GML_MAX_CHOICES);
        return first;
    }
    if (index == c->choice_count)
        *GML_APPEND(&c->arena, c->choices, c->choice_count) = choice;
    c->choices[index].bytes = GML_MAX(c->choices[index].bytes, choice.bytes);
    return choice.shapes[GML_MIN(c->point->picks[index], choice.count - 1)];
}

bool gml_runs_choice(const gml_case *c, size_t step, const gml_open_choice *choice) {
    return step >= choice->first_step && c->steps[step].kind == GML_STEP_DISPATCH &&
           strcmp(c->steps[step].dispatch.shader, choice->shader) == 0;
}

gml_label gml_candidate_label(const gml_candidate *shape) {
    gml_label values = gml_label_format("%u", shape->values[0]);
    for (size_t i = 1; i < GML_MAX_SHAPE_VALUES && shape->names[i]; i++)
        values = gml_label_format("%s,%u", values.text, shape->values[i]);
    return gml_label_format("%s at %u lanes", values.text, shape->subgroup_size);
}

void gml_fall_back(gml_case *c, const char *to_what) {
    if (!c->fallback)
        c->fallback = to_what;
    else if (!strstr(c->fallback, to_what))
        c->fallback = gml_arena_format(&c->arena, "%s, %s", c->fallback, to_what);
}
