/* Measures the leaders at each point afresh, in rounds. The samples that made them leaders are dropped, since the least
   of many times is a lucky one. */
#include "run/tuning/tuner.h"

#include <math.h>
#include <stdlib.h>

#define MOST_LEADERS 12
#define FEWEST_LEADERS 3
#define LEAST_MARGIN 0.05 /* within which a screened time may still be the best */
#define COMPROMISES 3
#define SLOW_CLOCK 1.04 /* a canary that took so much longer than the quickest */
#define MOST_ATTEMPTS 4

typedef struct entrant {
    gml_tuned_case *tuned;
    gml_result *result;
    double ns;
    gml_result *reference; /* these two outlast the result's clearing */
    const gml_result *answer_of;
} entrant;

typedef struct entrants {
    entrant *items;
    size_t count;
} entrants;

double gml_finals_ns(double best_ns) { return MOST_LEADERS * (GML_FEWEST_FOR_INTERVAL + 4) * (best_ns + 1.5 * GML_MS); }

/* What it would have taken at the fastest clock, at best. */
static double hopeful_ns(const gml_runner *runner, const gml_result *result) {
    const double fastest = runner->timer.guard.fastest.canary_ns;
    const double slowdown = fastest > 0 ? result->samples.clocks.canary_ns / fastest : 1;
    return result->time.median / (slowdown > SLOW_CLOCK ? slowdown : 1);
}

static int by_time(const void *a, const void *b) {
    const double difference = ((const entrant *)a)->ns - ((const entrant *)b)->ns;
    return (difference > 0) - (difference < 0);
}

static void nominate_leaders(const gml_tuner *tuner, const gml_result *answer_of, bool hopefully) {
    gml_arena arena = {0};
    entrants all = {0};
    for (size_t i = 0; i < tuner->experiment->count; i++) {
        gml_result *result = tuner->experiment->results[i];
        if (gml_is_ranked(result) && result->answer_of == answer_of)
            *GML_APPEND(&arena, all.items, all.count) =
                (entrant){.result = result, hopefully ? hopeful_ns(tuner->runner, result) : result->time.median};
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_time);
    for (size_t i = 0; i < GML_MIN(all.count, MOST_LEADERS); i++) {
        const double margin = fmax(LEAST_MARGIN, 4 * all.items[i].result->least_half_width);
        all.items[i].result->is_nominated |= i < FEWEST_LEADERS || all.items[i].ns <= (1 + margin) * all.items[0].ns;
    }
    gml_arena_free(&arena);
}

/* Besides the leaders, each variant's own best, so that variants are compared as well as untuned ones are. */
static void nominate(const gml_tuner *tuner, gml_tuned_case *tuned, const gml_compromise *compromises, size_t count) {
    const gml_search *search = &tuned->search;
    gml_result *fastest = NULL;
    if (tuned->founder && tuned->founder->answer_of == tuned->founder) {
        nominate_leaders(tuner, tuned->founder, false);
        nominate_leaders(tuner, tuned->founder, true);
    }
    for (size_t i = 0; i < search->count; i++) {
        gml_result *result = search->trials[i].result;
        if (result->stage == GML_FINALIST) /* of an earlier attempt, whose rounds the next does not share */
            result->stage = GML_SCREENED;
        if (result->status != GML_OK || result->stage == GML_ONLY_A_REFERENCE)
            continue;
        if (!fastest || (result->answer_of && !fastest->answer_of) ||
            (!result->answer_of == !fastest->answer_of && result->time.median < fastest->time.median))
            fastest = result;
        result->is_nominated |= tuner->tuning->desc.configurations != NULL;
        for (size_t j = 0; j < count; j++)
            result->is_nominated |= compromises[j].family == tuned->family &&
                                    compromises[j].configuration == search->trials[i].configuration;
    }
    if (fastest)
        fastest->is_nominated = true;
}

/* Each founder comes before the rest of its search, since it may be their reference. */
static void enter(gml_arena *arena, gml_tuned_case *tuned, entrants *list) {
    for (int founders = 1; founders >= 0; founders--)
        for (size_t i = 0; i < tuned->search.count; i++) {
            gml_result *result = tuned->search.trials[i].result;
            if (result->is_nominated && result->status == GML_OK && (result == tuned->founder) == founders)
                *GML_APPEND(arena, list->items, list->count) =
                    (entrant){tuned, result, result->time.median, result->reference, result->answer_of};
        }
}

/* A reference that has failed this time leaves its part to the first that had agreed with it. */
static void admit(const gml_tuner *tuner, entrants list, size_t index) {
    entrant *own = &list.items[index];
    const gml_result *failed = own->reference && own->reference->status != GML_OK ? own->reference : NULL;
    gml_result_clear(own->result);
    own->result->stage = GML_SCREENED;
    gml_admit_configuration(tuner, own->result, failed ? NULL : own->reference);
    own->result->answer_of = own->answer_of;
    for (size_t i = index + 1; failed && own->result->status == GML_OK && i < list.count; i++)
        list.items[i].reference = list.items[i].reference == failed ? own->result : list.items[i].reference;
}

/* Only those that are still held at the end have their stages timed, and are explained. */
static void release_all_but_the_best(const gml_tuner *tuner, entrants list) {
    for (size_t i = 0; i < list.count; i++) {
        const gml_result *result = list.items[i].result;
        for (size_t j = 0; j < list.count; j++) {
            const gml_result *other = list.items[j].result;
            if (list.items[i].tuned == list.items[j].tuned && other->status == GML_OK &&
                other->time.median < result->time.median)
                gml_runner_release(tuner->runner, result);
        }
    }
}

/* False if it must be held again: the device was lost, or a finalist has failed and leaves a place to fill. */
static bool hold_final(const gml_tuner *tuner, entrants list) {
    gml_runner *runner = tuner->runner;
    bool is_whole = true;
    runner->stopping = gml_usual_stopping(runner->desc.iterations);
    runner->stopping.wanted_half_width = 0;
    for (size_t i = 0; i < list.count; i++)
        if (gml_compiles_ahead(tuner))
            gml_ahead_add(&runner->context->ahead, runner->context->kernels, &list.items[i].result->planned.point,
                          list.items[i].result->planned.describe);
    for (size_t i = 0; i < list.count && gml_runner_can_go_on(runner); i++)
        admit(tuner, list, i);
    while (runner->held_count && gml_runner_take_round(runner)) {
    }
    release_all_but_the_best(tuner, list);
    gml_runner_finish(runner);
    for (size_t i = 0; i < list.count; i++) {
        gml_result *result = list.items[i].result;
        result->is_nominated = false;
        if (result->status == GML_OK && gml_runner_can_go_on(runner))
            result->stage = GML_FINALIST;
        is_whole &= result->stage == GML_FINALIST;
    }
    return is_whole;
}

/* The leaders' first times may all have been lucky ones. */
static bool has_faster_outsider(const gml_tuner *tuner, entrants list) {
    for (size_t i = 0; i < tuner->experiment->count; i++) {
        const gml_result *outsider = tuner->experiment->results[i];
        double best_ns = INFINITY;
        for (size_t j = 0; j < list.count && outsider->stage == GML_SCREENED && gml_is_ranked(outsider); j++)
            if (list.items[j].answer_of == outsider->answer_of)
                best_ns = fmin(best_ns, list.items[j].result->time.median);
        if (!isinf(best_ns) && (1 + outsider->least_half_width) * outsider->time.median < best_ns)
            return true;
    }
    return false;
}

static bool measure_point(const gml_tuner *tuner, size_t point, const gml_compromise *compromises, size_t count) {
    const gml_tuning *tuning = tuner->tuning;
    gml_arena arena = {0};
    entrants list = {0};
    for (size_t t = 0; t < tuning->case_count; t++)
        if (tuning->cases[t].point == point)
            nominate(tuner, &tuning->cases[t], compromises, count);
    for (size_t t = 0; t < tuning->case_count; t++)
        if (tuning->cases[t].point == point)
            enter(&arena, &tuning->cases[t], &list);
    const bool is_whole = hold_final(tuner, list) && !has_faster_outsider(tuner, list);
    gml_arena_free(&arena);
    return is_whole;
}

void gml_measure_finalists(const gml_tuner *tuner) {
    gml_tuning *tuning = tuner->tuning;
    gml_compromise compromises[COMPROMISES];
    const size_t count = gml_find_compromises(tuning, false, compromises, COMPROMISES);
    for (size_t point = 0; point < tuning->point_count; point++)
        for (int attempt = 0; attempt < MOST_ATTEMPTS && gml_runner_recover(tuner->runner); attempt++)
            if (measure_point(tuner, point, compromises, count))
                break;
    if (gml_find_compromises(tuning, true, compromises, 1)) {
        tuning->overall = compromises[0].first;
        tuning->worst_time_ratio = compromises[0].worst_time_ratio;
    }
}
