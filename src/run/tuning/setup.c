/* Turns an experiment's planned cases into searches. */
#include "run/tuning/tuner.h"

#include <stdlib.h>
#include <string.h>

/* In values tried. The first is about a second. */
#define EFFORT_TO_LIST 20000000
#define EFFORT_BEFORE_A_BUDGET 1000000

static bool check_configurations(const gml_plan *plan, const gml_device *device, const cJSON *list, gml_error *error) {
    gml_arena arena = {0};
    const size_t count = (size_t)cJSON_GetArraySize(list);
    bool *is_known = gml_arena_allocate(&arena, count, sizeof *is_known);
    for (size_t e = 0; e < plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &plan->experiments[e];
        for (size_t i = 0; planned->experiment->is_tuned && i < planned->case_count; i++) {
            gml_space_view *view = gml_space_view_create(&arena, &plan->cases[planned->first_case + i], device);
            uint64_t configuration = 0;
            size_t index = 0;
            GML_EACH (identity, list)
                is_known[index++] |= gml_identifies(planned->experiment, view, identity, &configuration) &&
                                     gml_space_allows(view, configuration, error);
        }
    }
    size_t unknown = 0;
    while (unknown < count && is_known[unknown])
        unknown++;
    gml_arena_free(&arena);
    return unknown == count ||
           GML_FAIL(error,
                    "configuration %zu of those given is in no space of this run: its 'params' need a listed value for "
                    "each name under 'tune', which 'where' allows",
                    unknown + 1);
}

bool gml_tuning_check(const gml_plan *plan, const gml_device *device, const gml_tuning_desc *desc, bool *needs_budget,
                      gml_error *error) {
    size_t left = GML_MAX_CONFIGURATIONS;
    *needs_budget = false;
    if (desc->configurations)
        return check_configurations(plan, device, desc->configurations, error);
    for (size_t i = 0; i < plan->case_count && !(desc->budget_ns > 0) && !*needs_budget; i++) {
        gml_arena arena = {0};
        const gml_planned_case *planned = &plan->cases[i];
        const gml_configurations all =
            gml_space_list(gml_space_view_create(&arena, planned, device), left, EFFORT_TO_LIST);
        *needs_budget = !all.is_whole;
        if (*needs_budget && all.count == left)
            gml_error_set(error, false, "'tune' spans more than the limit of %d configurations for measuring them all",
                          GML_MAX_CONFIGURATIONS);
        else if (*needs_budget)
            gml_error_set(error, false, "the %llu configurations of the variant %s are too many to list",
                          (unsigned long long)planned->space->size, planned->variant);
        left -= all.count;
        free(all.items);
        gml_arena_free(&arena);
    }
    return !*needs_budget;
}

uint64_t gml_tuning_count(const gml_tuning *tuning) {
    uint64_t count = 0;
    for (size_t t = 0; t < tuning->case_count; t++) {
        const gml_search *search = &tuning->cases[t].search;
        const gml_share share = search->desc.share;
        if (!search->all.is_whole)
            return 0;
        count += share.count ? (search->all.count + share.count - 1 - share.index) / share.count : search->all.count;
    }
    return count;
}

static bool is_of_family(const gml_space_view *a, const gml_space_view *b) {
    const gml_param *axis = a->planned.point.axes.items + a->planned.shared_axis_count;
    for (; a->planned.variant == b->planned.variant && axis < a->tuned; axis++) {
        const gml_value *other = gml_params_find(b->planned.point.axes, axis->name);
        if (!other || !gml_value_equals(*other, axis->value))
            return false;
    }
    return a->planned.variant == b->planned.variant && a->space->size == b->space->size;
}

static void add_search(const gml_tuner *tuner, const gml_planned_case *planned) {
    gml_tuning *tuning = tuner->tuning;
    gml_space_view *view = gml_space_view_create(&tuning->arena, planned, tuner->runner->conditions.device);
    gml_tuned_case *added = &tuning->cases[tuning->case_count++];
    *added = (gml_tuned_case){.point = tuning->point_count, tuning->family_count};
    for (const gml_tuned_case *other = tuning->cases; other < added; other++) {
        const gml_space_view *its = other->search.desc.view;
        added->point = gml_at_same_point(&its->planned, planned) ? other->point : added->point;
        added->family = is_of_family(its, view) ? other->family : added->family;
    }
    tuning->point_count += added->point == tuning->point_count;
    tuning->family_count += added->family == tuning->family_count;
    gml_space_find(view->space, planned->point.axes, &added->first_configuration);
    /* An untuned case belongs to every share, which may need it as its reference. */
    gml_search_start(&added->search,
                     &(gml_search_desc){view, planned->point.seed, planned->space ? tuning->desc.share : (gml_share){0},
                                        tuning->desc.budget_ns > 0 || tuning->desc.configurations
                                            ? EFFORT_BEFORE_A_BUDGET
                                            : EFFORT_TO_LIST});
}

static void add_given_configurations(const gml_tuner *tuner, gml_tuned_case *tuned) {
    gml_space_view *view = tuned->search.desc.view;
    uint64_t configuration = 0;
    if (!view->planned.space)
        gml_configuration_result(tuner, tuned, 0);
    GML_EACH (identity, tuner->tuning->desc.configurations)
        if (gml_identifies(tuner->experiment->experiment, view, identity, &configuration) &&
            gml_search_may_try(&tuned->search, configuration))
            gml_configuration_result(tuner, tuned, configuration);
}

/* Untuned cases come first, and among both kinds the baseline's, since the first that is right is the reference. */
static int turn_of(const gml_result *result) {
    const char *baseline = gml_baseline_variant(result->experiment);
    return 2 * (result->planned.space != NULL) + !(baseline && strcmp(baseline, result->planned.variant) == 0);
}

static void prepare(gml_runner *runner, gml_run *run, gml_run_experiment *experiment, double budget_share) {
    gml_tuning *tuning = experiment->tuning = gml_arena_allocate(&run->arena, 1, sizeof *tuning);
    const gml_tuner tuner = {runner, run, experiment, tuning};
    tuning->desc = run->tuning;
    tuning->desc.budget_ns *= budget_share;
    tuning->cases = gml_arena_allocate(&tuning->arena, experiment->count, sizeof *tuning->cases);
    for (int turn = 0; turn < 4; turn++)
        for (size_t i = 0; i < experiment->count; i++)
            if (turn_of(experiment->results[i]) == turn)
                add_search(&tuner, &experiment->results[i]->planned);
    experiment->count = 0;
    for (size_t t = 0; t < tuning->case_count; t++)
        add_given_configurations(&tuner, &tuning->cases[t]);
    gml_resume(&tuner);
}

void gml_prepare_searches(gml_runner *runner, gml_run *run) {
    size_t all = 0;
    for (size_t e = 0; e < run->experiment_count; e++)
        all += run->experiments[e]->experiment->is_tuned ? run->experiments[e]->count : 0;
    for (size_t e = 0; e < run->experiment_count && gml_runner_can_go_on(runner); e++) {
        gml_run_experiment *experiment = run->experiments[e];
        if (experiment->experiment->is_tuned && experiment->count && !experiment->tuning)
            prepare(runner, run, experiment, (double)experiment->count / (double)all);
    }
}
