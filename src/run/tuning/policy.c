/* Takes an experiment's searches through their budget, and then through the finals. */
#include "base/os.h"
#include "base/parallel.h"
#include "run/tuning/tuner.h"

#include <math.h>

#define FAR_AHEAD 256      /* enough to keep the compilers busy through the load that raises the clock */
#define BORROWED_LEADERS 8 /* from a family's other points */
#define SAVING_NS 5e9      /* between two conclusions, each of which a listener may save */
#define SAVING_SHARE 0.03  /* of the time, at most */

typedef struct job {
    gml_tuner tuner;
    gml_tuned_case *tuned;
    double start_ns; /* as if the earlier run had been part of this one */
    double search_start_ns, deadline_ns, next_saving_ns;
    double best_ns;
    size_t done, done_now; /* configurations, with and without the earlier run's */
    size_t compiled;       /* of the search's trials */
    uint64_t total;
} job;

static void conclude(job *j) {
    const double start_ns = gml_os_now_ns();
    j->tuner.tuning->spent_ns = start_ns - j->start_ns;
    gml_conclude(j->tuner.runner, j->tuner.run, j->tuner.experiment);
    const double now = gml_os_now_ns();
    j->next_saving_ns = now + fmax(SAVING_NS, (now - start_ns) / SAVING_SHARE);
}

static void tell_progress(const job *j) {
    const gml_listener *listener = &j->tuner.runner->desc.listener;
    const gml_tuning *tuning = j->tuner.tuning;
    const double now = gml_os_now_ns();
    double left = j->total ? (double)(j->total - GML_MIN(j->done, j->total)) : GML_MAX_CONFIGURATIONS;
    if (tuning->desc.budget_ns > 0)
        left = fmin(left, fmax(0, j->start_ns + tuning->desc.budget_ns - now) * (double)(j->done_now + 1) /
                              fmax(now - j->start_ns - tuning->spent_before_ns, 1));
    if (listener->search_goes_on)
        listener->search_goes_on(listener->context, j->tuner.experiment, (size_t)left,
                                 isinf(j->best_ns) ? 0 : j->best_ns);
}

static void screen(job *j, gml_result *result) {
    const bool is_new = result->status == GML_NOT_RUN;
    j->done += is_new;
    j->done_now += is_new;
    tell_progress(j);
    gml_screen(&j->tuner, j->tuned, result, j->best_ns);
    if (gml_is_ranked(result))
        j->best_ns = fmin(j->best_ns, result->time.median);
}

static void prepare(void *context, gml_trial *trial) {
    job *j = context;
    gml_compile_ahead(&j->tuner, gml_trial_result(&j->tuner, j->tuned, trial));
}

/* Where nothing may be compiled during a measurement, all that wait are compiled together before one. */
static void compile_waiting(job *j, const gml_trial *next) {
    const gml_search *search = &j->tuned->search;
    gml_result *waiting[FAR_AHEAD];
    size_t count = 0;
    if (gml_compiles_ahead(&j->tuner) || next < search->trials + j->compiled)
        return;
    j->compiled = (size_t)(next - search->trials);
    while (j->compiled < search->count && count < GML_MIN(4 * (size_t)gml_parallel_threads(), FAR_AHEAD))
        waiting[count++] = search->trials[j->compiled++].result;
    gml_runner_compile(j->tuner.runner, waiting, count);
}

/* It leaves the finals their part of the time, up to a half. */
static bool has_time_left(const job *j) {
    const double finals_ns = isinf(j->best_ns) ? 0 : gml_finals_ns(j->best_ns);
    return gml_os_now_ns() + fmin(finals_ns, (j->deadline_ns - j->search_start_ns) / 2) < j->deadline_ns &&
           j->done < GML_MAX_CONFIGURATIONS;
}

static bool measure(void *context, gml_trial *trial) {
    job *j = context;
    if (trial && gml_runner_recover(j->tuner.runner)) {
        compile_waiting(j, trial);
        screen(j, trial->result);
        trial->ns = gml_is_ranked(trial->result) ? trial->result->time.median : INFINITY;
    }
    if (gml_os_now_ns() > j->next_saving_ns && gml_shaders_are_unchanged(&j->tuner))
        conclude(j);
    return gml_runner_recover(j->tuner.runner) &&
           (j->tuner.tuning->desc.budget_ns > 0 ? has_time_left(j) : trial != NULL);
}

/* With a budget, the points would otherwise have no configuration in common, and each would start from nothing. */
static void try_other_points_leaders(job *j) {
    const gml_tuning *tuning = j->tuner.tuning;
    gml_result *borrowed[BORROWED_LEADERS];
    size_t count = 0;
    for (const gml_tuned_case *other = tuning->cases; other < tuning->cases + tuning->case_count; other++) {
        const gml_trial *leader = other->family == j->tuned->family ? gml_fastest_trial(other) : NULL;
        if (!leader || other->point % gml_ceil_div(tuning->point_count, BORROWED_LEADERS) || count == BORROWED_LEADERS)
            continue;
        if (gml_search_find(&j->tuned->search, leader->configuration) ||
            gml_search_may_try(&j->tuned->search, leader->configuration))
            gml_compile_ahead(&j->tuner,
                              borrowed[count++] = gml_configuration_result(&j->tuner, j->tuned, leader->configuration));
    }
    for (size_t i = 0; i < count; i++)
        screen(j, borrowed[i]);
}

/* Those of an earlier run can be ranked once one of this run has shown which answer is right. */
static void join_earlier_results(job *j) {
    gml_tuned_case *tuned = j->tuned;
    for (size_t i = 0; i < tuned->search.count && !tuned->founder && gml_runner_recover(j->tuner.runner); i++) {
        gml_result *result = tuned->search.trials[i].result;
        if (result->earlier && result->status == GML_OK && !result->verdict.differs) {
            gml_result_clear(result);
            gml_screen(&j->tuner, tuned, result, INFINITY);
        }
    }
    const gml_result *founder = tuned->founder;
    for (size_t i = 0; i < tuned->search.count && founder; i++) {
        gml_result *result = tuned->search.trials[i].result;
        if (result->earlier && result->status == GML_OK && !result->verdict.differs) {
            result->answer_of = founder->answer_of;
            result->reference = gml_reference_of(tuned);
        }
    }
}

static bool name_nothing(gml_search *search, uint64_t *next) { // NOLINT(readability-non-const-parameter)
    (void)search, (void)next;
    return false;
}

static void turn_to(job *j, gml_tuned_case *tuned) {
    const gml_trial *fastest = gml_fastest_trial(tuned);
    j->tuned = tuned;
    j->compiled = 0;
    j->best_ns = fastest ? fastest->result->time.median : INFINITY;
}

static void run_search(job *j, gml_tuned_case *tuned) {
    const gml_tuning_desc *desc = &j->tuner.tuning->desc;
    const bool is_guided = desc->budget_ns > 0;
    const size_t ahead = is_guided ? gml_guided_lead(gml_parallel_threads()) : FAR_AHEAD;
    gml_search *search = &tuned->search;
    const gml_search_calls calls = {prepare, measure, j, ahead};
    const gml_strategy searching = is_guided ? gml_guided_strategy : gml_random_strategy;
    const gml_strategy strategy = desc->configurations ? name_nothing : searching;
    turn_to(j, tuned);
    gml_update_trials(tuned);
    for (size_t i = 0; i < GML_MIN(search->count, FAR_AHEAD); i++)
        gml_compile_ahead(&j->tuner, search->trials[i].result);
    gml_search_propose(search, strategy, &calls); /* so that they compile during the election */
    gml_elect_reference(&j->tuner, tuned);
    join_earlier_results(j);
    if (is_guided)
        try_other_points_leaders(j);
    turn_to(j, tuned);
    gml_update_trials(tuned);
    search->next = 0;
    j->done = gml_count_tried(j->tuner.experiment);
    gml_search_run(search, strategy, &calls);
    if (j->tuner.runner->context)
        gml_ahead_stop(&j->tuner.runner->context->ahead);
}

static void run_searches(job *j) {
    gml_tuning *tuning = j->tuner.tuning;
    const double end_ns = j->start_ns + tuning->desc.budget_ns;
    double finals_ns = 0;
    for (size_t t = 0; t < tuning->case_count && gml_runner_recover(j->tuner.runner); t++) {
        j->search_start_ns = gml_os_now_ns();
        j->deadline_ns =
            j->search_start_ns + (end_ns - finals_ns - j->search_start_ns) / (double)(tuning->case_count - t);
        run_search(j, &tuning->cases[t]);
        if (!isinf(j->best_ns) && tuning->cases[t].family == tuning->family_count - 1)
            finals_ns += fmin(gml_finals_ns(j->best_ns), fmax(0, j->deadline_ns - j->search_start_ns) / 2);
    }
    for (size_t t = 0; t < tuning->case_count && tuning->desc.budget_ns > 0 && gml_runner_recover(j->tuner.runner);
         t++) {
        turn_to(j, &tuning->cases[t]);
        try_other_points_leaders(j);
    }
}

void gml_tune(gml_runner *runner, gml_run *run, gml_run_experiment *experiment) {
    gml_tuning *tuning = experiment->tuning;
    const double now = gml_os_now_ns();
    job j = {{runner, run, experiment, tuning},
             .start_ns = now - tuning->spent_before_ns,
             .next_saving_ns = now + SAVING_NS,
             .total = tuning->desc.configurations ? experiment->count : gml_tuning_count(tuning)};
    const gml_runner_desc usual = runner->desc;
    gml_runner_suit(runner, experiment->experiment);
    /* Either would cost each of thousands of configurations more than measuring it does. */
    runner->desc.listener.output_is_read = NULL;
    runner->desc.explain = false;
    run_searches(&j);
    runner->desc = usual;
    if (gml_runner_recover(runner) && gml_shaders_are_unchanged(&j.tuner))
        gml_measure_finalists(&j.tuner);
    if (runner->context)
        gml_ahead_stop(&runner->context->ahead);
    experiment->finished = gml_runner_recover(runner);
    gml_order_results(&j.tuner);
    conclude(&j);
}
