#include "output/best.h"
#include "output/json.h"

#include <math.h>

static cJSON *timed_json(const gml_result *result, bool with_experiment) {
    cJSON *object = gml_identity_json(result, with_experiment);
    cJSON_AddNumberToObject(object, "median_ns", result->time.median);
    return object;
}

static void add_best(cJSON *list, const gml_problem *problem, size_t index) {
    cJSON *object = timed_json(problem->cases[0], true);
    gml_json_add(object, "ci95_ns", gml_interval_json(problem->cases[0]->time.ci95));
    gml_json_add_count(object, "problem", index);
    const gml_planned_case *planned = &problem->cases[0]->planned;
    gml_json_add(object, "point", gml_params_json((gml_params){planned->point.axes.items, planned->shared_axis_count}));
    cJSON_AddBoolToObject(object, "by_agreement", problem->by_agreement);
    cJSON *ties = cJSON_AddArrayToObject(object, "ties");
    for (size_t i = 1; i < problem->leaders; i++)
        cJSON_AddItemToArray(ties, timed_json(problem->cases[i], false));
    cJSON_AddItemToArray(list, object);
}

static cJSON *overall_json(const gml_tuning *tuning) {
    if (!tuning->overall)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "variant", tuning->overall->planned.variant);
    gml_json_add(object, "params", gml_params_json(gml_chosen_values(tuning->overall)));
    cJSON_AddNumberToObject(object, "worst_time_ratio", tuning->worst_time_ratio);
    return object;
}

static cJSON *names_json(const gml_tuning *tuning) {
    cJSON *names = cJSON_CreateArray();
    cJSON *seen = cJSON_CreateObject();
    for (size_t t = 0; t < tuning->case_count; t++) {
        const gml_search_space *space = tuning->cases[t].search.desc.view->space;
        for (size_t i = 0; i < space->axis_count; i++)
            if (!gml_json(seen, space->axes[i].name) && cJSON_AddNullToObject(seen, space->axes[i].name))
                cJSON_AddItemToArray(names, cJSON_CreateString(space->axes[i].name));
    }
    cJSON_Delete(seen);
    return names;
}

static void add_tuning(cJSON *list, const gml_run_experiment *experiment) {
    const gml_tuning *tuning = experiment->tuning;
    const gml_share share = tuning->desc.share;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "experiment", experiment->experiment->id);
    gml_json_add(object, "names", names_json(tuning));
    gml_json_add(object, "configurations", gml_positive_or_null((double)gml_tuning_count(tuning)));
    gml_json_add_count(object, "tried", gml_count_tried(experiment));
    gml_json_add_count(object, "resumed", tuning->resumed);
    gml_json_add(object, "budget_s", gml_positive_or_null(tuning->desc.budget_ns / 1e9));
    cJSON_AddNumberToObject(object, "spent_s", round(tuning->spent_ns / 1e6) / 1e3);
    gml_json_add(object, "share",
                 share.count ? cJSON_CreateDoubleArray((double[]){share.index + 1, share.count}, 2)
                             : cJSON_CreateNull());
    cJSON_AddStringToObject(object, "fingerprint", gml_hash_label(tuning->fingerprint).text);
    gml_json_add(object, "overall", overall_json(tuning));
    cJSON_AddItemToArray(list, object);
}

void gml_add_best_json(cJSON *root, const gml_run *run) {
    cJSON *best = cJSON_AddArrayToObject(root, "best");
    cJSON *searches = cJSON_AddArrayToObject(root, "tuning");
    for (size_t e = 0; e < run->experiment_count; e++) {
        const gml_run_experiment *experiment = run->experiments[e];
        for (size_t p = 0; p < experiment->problem_count; p++)
            if (experiment->problems[p].leaders)
                add_best(best, &experiment->problems[p], p);
        if (experiment->tuning)
            add_tuning(searches, experiment);
    }
}

bool gml_has_tuned_best(const gml_run *run) {
    for (size_t e = 0; e < run->experiment_count; e++)
        for (size_t p = 0; run->experiments[e]->tuning && p < run->experiments[e]->problem_count; p++)
            if (run->experiments[e]->problems[p].leaders)
                return true;
    return false;
}

char *gml_best_to_json(const gml_run *run) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", "gpu-memory-layout-best");
    gml_json_add_count(root, "version", 1);
    gml_json_add(root, "device", gml_device_json(run->conditions.device));
    gml_add_best_json(root, run);
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    return text;
}
