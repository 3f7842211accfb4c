#include "manifest/plan.h"

#include "base/numbers.h"
#include "case/macros.h"
#include "manifest/custom/variant.h"
#include "manifest/default_size.h"
#include "manifest/json_file.h"
#include "manifest/planning.h"
#include "manifest/space.h"

#include <stdlib.h>
#include <string.h>

#define MAX_POINTS (20 * GML_MAX_CASES) /* before 'where' and 'slow' thin them out */

static double combinations(const gml_axis_set *set) {
    double product = 1;
    for (size_t i = 0; i < set->count; i++)
        product *= (double)set->axes[i].count;
    return product;
}

/* Counts through all combinations, the last axis fastest. False after the last. */
static bool advance(const gml_axis_set *set, size_t *position) {
    for (size_t i = set->count; i-- > 0;) {
        if (++position[i] < set->axes[i].count)
            return true;
        position[i] = 0;
    }
    return false;
}

typedef struct variant_sweep {
    const gml_variant *variant;
    gml_axis_set own;
    gml_planned_case start;
} variant_sweep;

/* Where the variant narrows a shared axis, its cases wait for the turn of their value, to stay beside their peers. */
static bool sweep_variant(gml_planning *job, gml_axis_set *shared, const size_t *shared_position,
                          const variant_sweep *sweep) {
    size_t position[GML_MAX_AXES] = {0};
    do {
        gml_param params[2 * GML_MAX_AXES + GML_MAX_TUNED_NAMES];
        gml_planned_case c = sweep->start;
        c.point.axes = (gml_params){params, shared->count};
        c.shared_axis_count = shared->count;
        for (size_t i = 0; i < shared->count; i++)
            params[i] = (gml_param){shared->axes[i].name, shared->axes[i].values[shared_position[i]]};
        bool its_turn = true;
        for (size_t i = 0; i < sweep->own.count; i++) {
            const gml_param own = {sweep->own.axes[i].name, sweep->own.axes[i].values[position[i]]};
            const gml_axis *narrowed = gml_find_axis(shared, own.name);
            gml_param *place = &params[narrowed ? (size_t)(narrowed - shared->axes) : c.point.axes.count++];
            its_turn &= !narrowed || gml_value_equals(place->value, own.value) || !gml_axis_has(narrowed, own.value);
            *place = own;
        }
        const gml_value *size = gml_params_find(c.point.axes, "size_bytes");
        c.point.size_bytes = size ? (uint64_t)size->number : 0;
        c.point.cold = gml_value_equals(*gml_params_find(c.point.axes, "cache"), (gml_value){.text = "cold"});
        if (its_turn && !gml_add_case(job, sweep->variant, c))
            return false;
    } while (advance(&sweep->own, position));
    return true;
}

static bool variant_is_wanted(gml_planning *job, const cJSON *sweep, const char *name) {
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

static bool start_variant(gml_planning *job, const gml_variant *variant, variant_sweep *sweep) {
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
    return gml_add_axes(job, &sweep->own, variant->entry) &&
           gml_add_space(job, variant, &sweep->own, &sweep->start.space);
}

/* `sweeps` has room for each variant. */
static bool sweep_variants(gml_planning *job, const cJSON *sweep, gml_axis_set *shared, variant_sweep *sweeps) {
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
    size_t position[GML_MAX_AXES] = {0};
    do {
        for (size_t i = 0; i < count; i++)
            if (!sweep_variant(job, shared, position, &sweeps[i]))
                return GML_FAIL(job->error, "variant %s: %s", sweeps[i].start.variant, job->error->text);
    } while (count && advance(shared, position));
    return true;
}

/* `sweep` is NULL for an experiment that has only its own axes. */
static bool add_sweep(gml_planning *job, const cJSON *sweep) {
    const cJSON *entry = job->planned->experiment->entry;
    const char *cache = gml_json_text(entry, "cache");
    if (!cache || job->limits.is_cpu)
        cache = job->limits.is_cpu ? "warm" : "cold";
    gml_axis_set shared = {0};
    if (!gml_add_axes(job, &shared, entry) || !gml_add_axes(job, &shared, sweep) ||
        (job->planned->experiment->has_size &&
         !gml_add_default_axis(job, &shared, "size_bytes", (gml_value){.number = (double)job->size})) ||
        !gml_add_default_axis(job, &shared, "cache", (gml_value){.text = cache}))
        return false;
    variant_sweep *sweeps = gml_allocate(job->planned->experiment->variant_count, sizeof *sweeps);
    bool ok = sweep_variants(job, sweep, &shared, sweeps);
    free(sweeps);
    return ok;
}

static bool add_experiment(gml_planning *job, const gml_experiment *experiment) {
    gml_plan *plan = job->plan;
    job->planned = GML_APPEND(&plan->arena, plan->experiments, plan->experiment_count);
    *job->planned = (gml_planned_experiment){experiment, .first_case = plan->case_count};
    job->size = job->request->size_bytes ? job->request->size_bytes
                                         : gml_default_size(experiment, job->request->quick, job->limits);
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
    gml_planning job = {plan,
                        manifest,
                        request,
                        limits,
                        error,
                        .keys = gml_arena_allocate(arena, GML_KEY_SLOTS, sizeof(uint64_t)),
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
