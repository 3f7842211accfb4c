#include "manifest/plan.h"

#include "base/numbers.h"
#include "case/macros.h"
#include "manifest/axis.h"
#include "manifest/custom/variant.h"
#include "manifest/json_file.h"
#include "manifest/space.h"

#include <stdlib.h>
#include <string.h>

#define MAX_AXES 32
#define MAX_POINTS (20 * GML_MAX_CASES) /* before 'where' and 'slow' thin them out */
#define EFFORT_FOR_A_FIRST_CONFIGURATION 200000
#define KEY_SLOTS (3 * GML_MAX_CASES)

typedef struct axis_set {
    gml_axis axes[MAX_AXES];
    size_t count;
} axis_set;

typedef struct planning {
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
} planning;

static gml_axis *find_axis(axis_set *set, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->axes[i].name, name) == 0)
            return &set->axes[i];
    return NULL;
}

static bool put_axis(planning *job, axis_set *set, gml_axis axis) {
    gml_axis *place = find_axis(set, axis.name);
    if (!place && set->count == MAX_AXES)
        return GML_FAIL(job->error, "there are more than the limit of %d axes", MAX_AXES);
    *(place ? place : &set->axes[set->count++]) = axis;
    return true;
}

static gml_axis one_value(planning *job, const char *name, gml_value value) {
    return (gml_axis){name, gml_arena_copy(&job->plan->arena, &value, sizeof value), 1};
}

/* `*asked` tells whether the command line replaced its values. */
static bool apply_request(planning *job, gml_axis *axis, bool *asked) {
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

static bool is_tuned(const planning *job, const char *name) {
    const gml_experiment *experiment = job->planned->experiment;
    bool found = gml_json(gml_json(experiment->entry, "tune"), name);
    for (size_t i = 0; i < experiment->variant_count && experiment->is_tuned; i++)
        found |= gml_json(gml_json(experiment->variants[i].entry, "tune"), name) != NULL;
    return found;
}

static bool add_axes(planning *job, axis_set *set, const cJSON *owner) {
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

static bool add_default_axis(planning *job, axis_set *set, const char *name, gml_value value) {
    gml_axis axis = one_value(job, name, value);
    bool asked = false;
    return find_axis(set, name) || (apply_request(job, &axis, &asked) && put_axis(job, set, axis));
}

static double combinations(const axis_set *set) {
    double product = 1;
    for (size_t i = 0; i < set->count; i++)
        product *= (double)set->axes[i].count;
    return product;
}

/* Counts through all combinations, the last axis fastest. False after the last. */
static bool advance(const axis_set *set, size_t *position) {
    for (size_t i = set->count; i-- > 0;) {
        if (++position[i] < set->axes[i].count)
            return true;
        position[i] = 0;
    }
    return false;
}

/* Leaves `*result` as it is without a condition, and without the device that the condition asks about. */
static bool holds(planning *job, const gml_expression *condition, const char *key, const gml_point *point,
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
    size_t slot = key % KEY_SLOTS;
    while (keys[slot] && keys[slot] != key)
        slot = (slot + 1) % KEY_SLOTS;
    bool is_new = !keys[slot];
    keys[slot] = key;
    return is_new;
}

/* Adds the tuned names to its axes, which have room. If the first is hard to find, it is left to the search. */
static bool take_first_configuration(planning *job, gml_planned_case *c, bool *exists) {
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

static bool add_case(planning *job, const gml_variant *variant, gml_planned_case c) {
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

typedef struct variant_sweep {
    const gml_variant *variant;
    axis_set own;
    gml_planned_case start;
} variant_sweep;

/* Where the variant narrows a shared axis, its cases wait for the turn of their value, to stay beside their peers. */
static bool sweep_variant(planning *job, axis_set *shared, const size_t *shared_position, const variant_sweep *sweep) {
    size_t position[MAX_AXES] = {0};
    do {
        gml_param params[2 * MAX_AXES + GML_MAX_TUNED_NAMES];
        gml_planned_case c = sweep->start;
        c.point.axes = (gml_params){params, shared->count};
        c.shared_axis_count = shared->count;
        for (size_t i = 0; i < shared->count; i++)
            params[i] = (gml_param){shared->axes[i].name, shared->axes[i].values[shared_position[i]]};
        bool its_turn = true;
        for (size_t i = 0; i < sweep->own.count; i++) {
            const gml_param own = {sweep->own.axes[i].name, sweep->own.axes[i].values[position[i]]};
            const gml_axis *narrowed = find_axis(shared, own.name);
            gml_param *place = &params[narrowed ? (size_t)(narrowed - shared->axes) : c.point.axes.count++];
            its_turn &= !narrowed || gml_value_equals(place->value, own.value) || !gml_axis_has(narrowed, own.value);
            *place = own;
        }
        const gml_value *size = gml_params_find(c.point.axes, "size_bytes");
        c.point.size_bytes = size ? (uint64_t)size->number : 0;
        c.point.cold = gml_value_equals(*gml_params_find(c.point.axes, "cache"), (gml_value){.text = "cold"});
        if (its_turn && !add_case(job, sweep->variant, c))
            return false;
    } while (advance(&sweep->own, position));
    return true;
}

static bool variant_is_wanted(planning *job, const cJSON *sweep, const char *name) {
    const gml_texts *wanted = &job->request->variants;
    const char *baseline = gml_baseline_variant(job->planned->experiment);
    bool requested = wanted->count == 0 || (baseline && strcmp(baseline, name) == 0);
    for (size_t i = 0; i < wanted->count; i++) {
        gml_nearest_offer(&job->variant_hints[i], name);
        if (gml_glob_matches(wanted->items[i], name))
            requested = job->variant_met[i] = true;
    }
    const cJSON *listed = gml_json(sweep, "variants");
    bool in_sweep = !listed;
    GML_EACH (each, listed)
        in_sweep |= strcmp(each->valuestring, name) == 0;
    return requested && in_sweep;
}

static bool add_space(planning *job, variant_sweep *sweep) {
    const gml_experiment *experiment = job->planned->experiment;
    gml_arena *arena = &job->plan->arena;
    const cJSON *const tunes[] = {gml_json(experiment->entry, "tune"), gml_json(sweep->variant->entry, "tune")};
    axis_set tuned = {0};
    bool asked = false;
    for (size_t i = 0; i < GML_COUNT(tunes); i++)
        GML_EACH (source, tunes[i]) {
            gml_axis axis = gml_axis_read(arena, source, job->size, job->plan->quick_axes);
            if (!find_axis(&sweep->own, axis.name) &&
                !(apply_request(job, &axis, &asked) && put_axis(job, &tuned, axis)))
                return false;
        }
    gml_search_space space = {gml_arena_copy(arena, tuned.axes, tuned.count * sizeof *tuned.axes), tuned.count,
                              .where = {experiment->where, sweep->variant->where},
                              .slow = job->request->full || job->request->quick ? NULL : sweep->variant->slow};
    if (tuned.count && !gml_space_finish(arena, &space, job->error))
        return GML_FAIL(job->error, "variant %s: %s", sweep->variant->name, job->error->text);
    sweep->start.space = tuned.count ? gml_arena_copy(arena, &space, sizeof space) : NULL;
    return true;
}

static bool start_variant(planning *job, const gml_variant *variant, variant_sweep *sweep) {
    sweep->variant = variant;
    sweep->start = (gml_planned_case){variant->name, variant->describe,
                                      .point = {job->manifest->shader_dir, gml_json_text(variant->entry, "shader"),
                                                .seed = job->request->seed, .custom = variant->custom,
                                                .manifest_dir = job->manifest->folder},
                                      .yardstick = variant->custom && variant->custom->yardstick};
    const cJSON *const defines[] = {gml_json(variant->entry, "defines"),
                                    gml_json(job->planned->experiment->entry, "defines")};
    for (size_t i = 0; i < GML_COUNT(defines); i++)
        GML_EACH (define, defines[i])
            gml_macro_add(&job->plan->arena, &sweep->start.point.defines,
                          (gml_param){define->string, gml_checked_value(define->string, define, job->size)});
    return add_axes(job, &sweep->own, variant->entry) && add_space(job, sweep);
}

/* `sweeps` has room for each variant. */
static bool sweep_variants(planning *job, const cJSON *sweep, axis_set *shared, variant_sweep *sweeps) {
    const gml_experiment *experiment = job->planned->experiment;
    size_t count = 0;
    for (size_t i = 0; i < experiment->variant_count; i++) {
        if (!variant_is_wanted(job, sweep, experiment->variants[i].name))
            continue;
        if (!start_variant(job, &experiment->variants[i], &sweeps[count]))
            return false;
        job->points += combinations(shared) * combinations(&sweeps[count++].own);
        if (job->points > MAX_POINTS)
            return GML_FAIL(job->error, "the axes span more than the limit of %d points", MAX_POINTS);
    }
    size_t position[MAX_AXES] = {0};
    do {
        for (size_t i = 0; i < count; i++)
            if (!sweep_variant(job, shared, position, &sweeps[i]))
                return GML_FAIL(job->error, "variant %s: %s", sweeps[i].start.variant, job->error->text);
    } while (count && advance(shared, position));
    return true;
}

/* `sweep` is NULL for an experiment that has only its own axes. */
static bool add_sweep(planning *job, const cJSON *sweep) {
    const cJSON *entry = job->planned->experiment->entry;
    const char *cache = gml_json_text(entry, "cache");
    if (!cache || job->limits.is_cpu)
        cache = job->limits.is_cpu ? "warm" : "cold";
    axis_set shared = {0};
    if (!add_axes(job, &shared, entry) || !add_axes(job, &shared, sweep) ||
        (job->planned->experiment->has_size &&
         !add_default_axis(job, &shared, "size_bytes", (gml_value){.number = (double)job->size})) ||
        !add_default_axis(job, &shared, "cache", (gml_value){.text = cache}))
        return false;
    variant_sweep *sweeps = gml_allocate(job->planned->experiment->variant_count, sizeof *sweeps);
    bool ok = sweep_variants(job, sweep, &shared, sweeps);
    free(sweeps);
    return ok;
}

static bool add_experiment(planning *job, const gml_experiment *experiment) {
    gml_plan *plan = job->plan;
    job->planned = GML_APPEND(&plan->arena, plan->experiments, plan->experiment_count);
    *job->planned = (gml_planned_experiment){experiment, .first_case = plan->case_count};
    if (!gml_experiment_size(experiment->entry, job->request->quick || job->limits.is_cpu, &job->size, job->error))
        return false;
    job->size =
        job->request->size_bytes ? job->request->size_bytes : GML_MIN(job->size, job->limits.largest_default_size);
    if (job->request->size_bytes && !experiment->has_size)
        return GML_FAIL(job->error, "--size would change nothing, since no expression uses size_bytes; try --axis");
    const cJSON *sweeps = gml_json(experiment->entry, "sweeps");
    GML_EACH (sweep, sweeps)
        if (!add_sweep(job, sweep))
            return false;
    return sweeps || add_sweep(job, NULL);
}

static bool all_were_met(const char *what, const bool *met, const gml_nearest *hints, size_t count, gml_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!met[i])
            return GML_FAIL(error, "the chosen experiments have no %s '%s'%s", what, hints[i].typed,
                            gml_nearest_hint(&hints[i]).text);
    return true;
}

bool gml_plan_build(gml_plan *plan, const gml_manifest *manifest, const gml_request *request, gml_plan_limits limits,
                    gml_error *error) {
    *plan = (gml_plan){.quick_axes = request->quick || (limits.is_cpu && !request->full)};
    gml_arena *arena = &plan->arena;
    planning job = {plan,
                    manifest,
                    request,
                    limits,
                    error,
                    .keys = gml_arena_allocate(arena, KEY_SLOTS, sizeof(uint64_t)),
                    .variant_met = gml_arena_allocate(arena, request->variants.count, sizeof(bool)),
                    .axis_met = gml_arena_allocate(arena, request->axis_count, sizeof(bool)),
                    .variant_hints = gml_arena_allocate(arena, request->variants.count, sizeof(gml_nearest)),
                    .axis_hints = gml_arena_allocate(arena, request->axis_count, sizeof(gml_nearest))};
    for (size_t i = 0; i < request->variants.count; i++)
        job.variant_hints[i].typed = request->variants.items[i];
    for (size_t i = 0; i < request->axis_count; i++)
        job.axis_hints[i].typed = request->axes[i].name;

    bool *chosen = gml_arena_allocate(arena, manifest->count, sizeof *chosen);
    for (size_t i = 0; i < request->experiments.count; i++)
        if (!gml_manifest_choose(manifest, request->experiments.items[i], chosen, error))
            return false;
    for (size_t i = 0; i < manifest->count; i++)
        if (chosen[i] && !add_experiment(&job, &manifest->experiments[i]))
            return GML_FAIL(error, "%s: %s", manifest->experiments[i].id, error->text);
    return all_were_met("variant", job.variant_met, job.variant_hints, request->variants.count, error) &&
           all_were_met("axis", job.axis_met, job.axis_hints, request->axis_count, error);
}

char *gml_case_name(const gml_experiment *experiment, const gml_planned_case *c) {
    gml_text name = {0};
    gml_text_append(&name, "%s %s", experiment->id, c->variant);
    for (size_t i = 0; i < c->point.axes.count; i++)
        gml_text_append(&name, " %s=%s", c->point.axes.items[i].name,
                        gml_value_label(c->point.axes.items[i].value).text);
    return name.data;
}
