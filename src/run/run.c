#include "run/run.h"

gml_run_experiment *gml_run_add_experiment(gml_run *run, const gml_experiment *experiment) {
    gml_run_experiment *added = gml_arena_allocate(&run->arena, 1, sizeof *added);
    added->experiment = experiment;
    return *GML_APPEND(&run->arena, run->experiments, run->experiment_count) = added;
}

gml_result *gml_run_add_case(gml_run *run, gml_run_experiment *experiment, const gml_planned_case *planned) {
    gml_result *added = gml_arena_allocate(&run->arena, 1, sizeof *added);
    *added = (gml_result){experiment->experiment, *planned};
    return *GML_APPEND(&run->arena, experiment->results, experiment->count) = added;
}

void gml_run_add_plan(gml_run *run, const gml_plan *plan) {
    for (size_t e = 0; e < plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &plan->experiments[e];
        gml_run_experiment *experiment = gml_run_add_experiment(run, planned->experiment);
        experiment->slow_points_left_out = planned->slow_points_left_out;
        for (size_t i = 0; i < planned->case_count; i++)
            gml_run_add_case(run, experiment, &plan->cases[planned->first_case + i]);
    }
}

size_t gml_run_count(const gml_run *run, gml_status status) {
    size_t count = 0;
    for (size_t e = 0; e < run->experiment_count; e++)
        for (size_t i = 0; i < run->experiments[e]->count; i++)
            count += run->experiments[e]->results[i]->status == status;
    return count;
}

size_t gml_count_tried(const gml_run_experiment *experiment) {
    size_t count = 0;
    for (size_t i = 0; i < experiment->count; i++)
        count += experiment->results[i]->status != GML_NOT_RUN && experiment->results[i]->stage != GML_ONLY_A_REFERENCE;
    return count;
}

bool gml_run_is_complete(const gml_run *run) {
    for (size_t e = 0; e < run->experiment_count; e++)
        if (!run->experiments[e]->finished)
            return false;
    return true;
}

void gml_run_destroy(gml_run *run) {
    for (size_t e = 0; e < run->experiment_count; e++) {
        for (size_t i = 0; i < run->experiments[e]->count; i++)
            gml_result_clear(run->experiments[e]->results[i]);
        gml_arena_free(&run->experiments[e]->conclusions);
        gml_tuning *tuning = run->experiments[e]->tuning;
        for (size_t t = 0; tuning && t < tuning->case_count; t++)
            gml_search_free(&tuning->cases[t].search);
        if (tuning)
            gml_arena_free(&tuning->arena);
    }
    gml_arena_free(&run->arena);
}
