/* An experiment's speedups, its problems and their winners. */
#include "run/run.h"

#include <stdlib.h>
#include <string.h>

static bool is_timed(const gml_result *result) { return result->status == GML_OK && result->samples.count; }

static double time_per_item(const gml_result *result) {
    return result->time.median / (double)GML_MAX(result->work.items, 1);
}

typedef struct results {
    const gml_result **items;
    size_t count;
} results;

/* With `variant` NULL, over the baseline. Among several matching cases, the fastest counts. */
static gml_comparison compare(results candidates, const char *variant, const gml_result *result) {
    const gml_result *fastest = NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        const gml_result *base = candidates.items[i];
        bool matches = variant ? gml_is_counterpart_in(variant, &base->planned, &result->planned)
                               : gml_is_baseline_of(result->experiment, &base->planned, &result->planned);
        if (matches && base == result)
            return (gml_comparison){result, {1, {true, 1, 1}}};
        if (matches && (!fastest || time_per_item(base) < time_per_item(fastest)))
            fastest = base;
    }
    return fastest ? (gml_comparison){fastest, gml_speedup_over(gml_result_timing(fastest), gml_result_timing(result))}
                   : (gml_comparison){0};
}

static void note_cpu_variant(gml_run_experiment *experiment, const char *name) {
    for (size_t i = 0; i < experiment->cpu_variant_count; i++)
        if (strcmp(experiment->cpu_variants[i], name) == 0)
            return;
    if (experiment->cpu_variant_count < GML_MAX_CPU_VARIANTS)
        experiment->cpu_variants[experiment->cpu_variant_count++] = name;
}

static void find_speedups(gml_run_experiment *experiment) {
    results baselines = {0};
    results on_cpu = {0};
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *result = experiment->results[i];
        if (is_timed(result) && result->stage != GML_SCREENED &&
            gml_is_a_baseline(result->experiment, &result->planned))
            *GML_APPEND(&experiment->conclusions, baselines.items, baselines.count) = result;
        if (is_timed(result) && result->executor == GML_BY_CPU) {
            *GML_APPEND(&experiment->conclusions, on_cpu.items, on_cpu.count) = result;
            note_cpu_variant(experiment, result->planned.variant);
        }
    }
    for (size_t i = 0; i < experiment->count; i++) {
        gml_result *result = experiment->results[i];
        result->over_baseline = compare(is_timed(result) ? baselines : (results){0}, NULL, result);
        for (size_t v = 0; v < experiment->cpu_variant_count; v++)
            result->over_cpu[v] = compare(is_timed(result) && result->executor != GML_BY_CPU ? on_cpu : (results){0},
                                          experiment->cpu_variants[v], result);
    }
}

static int by_time(const void *a, const void *b) {
    double difference = (*(const gml_result *const *)a)->time.median - (*(const gml_result *const *)b)->time.median;
    return (difference > 0) - (difference < 0);
}

/* They solve one problem, whatever items each counts. */
static gml_speedup lead_over(const gml_result *leader, const gml_result *other) {
    return gml_speedup_over((gml_timing){&other->samples, other->time}, (gml_timing){&leader->samples, leader->time});
}

static void rank(gml_problem *problem) {
    const gml_result **cases = problem->cases;
    qsort((void *)cases, problem->count, sizeof *cases, by_time);
    problem->leaders = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const gml_result *other = cases[i];
        if (other->stage == GML_SCREENED) /* its few samples may have been lucky ones */
            continue;
        gml_interval lead = lead_over(cases[0], other).ci95;
        if (problem->leaders && lead.known && lead.low > 1 && other->launch_key != cases[0]->launch_key)
            continue;
        memmove((void *)&cases[problem->leaders + 1], (void *)&cases[problem->leaders],
                (i - problem->leaders) * sizeof *cases);
        cases[problem->leaders++] = other;
    }
    for (size_t i = 0; i < problem->count; i++)
        ((gml_result *)cases[i])->rank = i + 1;
    if (problem->count > 1)
        problem->lead = lead_over(cases[0], cases[1]);
    for (size_t i = 0; i < problem->count; i++)
        problem->by_agreement |=
            cases[i]->verdict.check == GML_CHECK_NONE || cases[i]->verdict.check == GML_CHECK_BASELINE;
}

static void find_problems(gml_run_experiment *experiment) {
    for (size_t i = 0; i < experiment->count; i++) {
        gml_result *result = experiment->results[i];
        result->problem = result->rank = 0;
        if (!is_timed(result) || !result->answer_of || result->stage == GML_ONLY_A_REFERENCE)
            continue;
        for (size_t p = 0; p < experiment->problem_count && !result->problem; p++) {
            const gml_result *member = experiment->problems[p].cases[0];
            if (member->answer_of == result->answer_of && member->planned.point.cold == result->planned.point.cold)
                result->problem = p + 1;
        }
        if (!result->problem) {
            GML_APPEND(&experiment->conclusions, experiment->problems, experiment->problem_count)->count = 0;
            result->problem = experiment->problem_count;
        }
        gml_problem *problem = &experiment->problems[result->problem - 1];
        *GML_APPEND(&experiment->conclusions, problem->cases, problem->count) = result;
    }
    for (size_t p = 0; p < experiment->problem_count; p++)
        rank(&experiment->problems[p]);
}

void gml_conclude(gml_runner *runner, gml_run *run, gml_run_experiment *experiment) {
    gml_arena_free(&experiment->conclusions);
    experiment->problems = NULL;
    experiment->problem_count = experiment->cpu_variant_count = 0;
    find_speedups(experiment);
    find_problems(experiment);
    experiment->revision++;
    run->conditions = runner->conditions;
    if (runner->desc.listener.experiment_is_concluded)
        runner->desc.listener.experiment_is_concluded(runner->desc.listener.context, experiment);
}
