/* Joins a search's trials to the run's results. */
#include "manifest/json_file.h"
#include "run/tuning/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

gml_result *gml_trial_result(const gml_tuner *tuner, gml_tuned_case *tuned, gml_trial *trial) {
    if (!trial->result) {
        const gml_planned_case planned =
            gml_space_case(&tuner->run->arena, tuned->search.desc.view, trial->configuration);
        trial->result = gml_run_add_case(tuner->run, tuner->experiment, &planned);
    }
    return trial->result;
}

gml_result *gml_configuration_result(const gml_tuner *tuner, gml_tuned_case *tuned, uint64_t configuration) {
    return gml_trial_result(tuner, tuned, gml_search_add(&tuned->search, configuration));
}

bool gml_is_ranked(const gml_result *result) {
    return result && result->status == GML_OK && result->answer_of && result->stage != GML_ONLY_A_REFERENCE;
}

gml_result *gml_reference_of(const gml_tuned_case *tuned) {
    gml_result *founder = tuned->founder;
    return founder->reference && !founder->verdict.differs ? founder->reference : founder;
}

void gml_update_trials(gml_tuned_case *tuned) {
    for (size_t i = 0; i < tuned->search.count; i++) {
        gml_trial *trial = &tuned->search.trials[i];
        const bool waits = trial->result->status == GML_NOT_RUN && trial->result->stage != GML_ONLY_A_REFERENCE;
        const double without_a_time = waits ? 0 : INFINITY;
        trial->ns = gml_is_ranked(trial->result) ? trial->result->time.median : without_a_time;
    }
}

const gml_trial *gml_fastest_trial(const gml_tuned_case *tuned) {
    const gml_trial *fastest = NULL;
    for (size_t i = 0; i < tuned->search.count; i++) {
        const gml_trial *trial = &tuned->search.trials[i];
        if (gml_is_ranked(trial->result) && (!fastest || trial->result->time.median < fastest->result->time.median))
            fastest = trial;
    }
    return fastest;
}

gml_params gml_chosen_values(const gml_result *result) {
    const gml_params axes = result->planned.point.axes;
    return (gml_params){axes.items + result->planned.shared_axis_count, axes.count - result->planned.shared_axis_count};
}

static bool is_absent_or(const cJSON *identity, const char *key, const char *text) {
    return !gml_json(identity, key) ||
           (gml_json_text(identity, key) && strcmp(gml_json_text(identity, key), text) == 0);
}

bool gml_identifies(const gml_experiment *experiment, const gml_space_view *view, const cJSON *identity,
                    uint64_t *configuration) {
    const gml_params axes = view->planned.point.axes;
    const cJSON *params = gml_json(identity, "params");
    gml_param values[GML_MAX_TUNED_NAMES];
    gml_params tuned = {values};
    if (!cJSON_IsObject(params) || !is_absent_or(identity, "experiment", experiment->id) ||
        !is_absent_or(identity, "variant", view->planned.variant))
        return false;
    for (const gml_param *axis = axes.items; axis < axes.items + axes.count; axis++) {
        const cJSON *written = gml_json(params, axis->name);
        gml_param param = {axis->name};
        if (written &&
            !gml_axis_value(axis->name, written, view->planned.point.size_bytes, &param.value, &(gml_error){0}))
            return false;
        if (written && axis >= view->tuned)
            values[tuned.count++] = param;
        else if (written && !gml_value_equals(param.value, axis->value))
            return false;
    }
    return gml_space_find(view->space, tuned, configuration);
}

static int by_configuration(const void *a, const void *b) {
    const uint64_t first = ((const gml_trial *)a)->configuration;
    const uint64_t second = ((const gml_trial *)b)->configuration;
    return (first > second) - (first < second);
}

void gml_order_results(const gml_tuner *tuner) {
    gml_run_experiment *experiment = tuner->experiment;
    experiment->count = 0;
    for (size_t t = 0; t < tuner->tuning->case_count; t++) {
        const gml_search *search = &tuner->tuning->cases[t].search;
        gml_trial *sorted = gml_allocate(search->count, sizeof *sorted);
        for (size_t i = 0; i < search->count; i++)
            sorted[i] = search->trials[i];
        qsort(sorted, search->count, sizeof *sorted, by_configuration);
        for (size_t i = 0; i < search->count; i++)
            if (sorted[i].result->status == GML_NOT_RUN)
                gml_result_clear(sorted[i].result);
            else
                experiment->results[experiment->count++] = sorted[i].result;
        free(sorted);
    }
}
