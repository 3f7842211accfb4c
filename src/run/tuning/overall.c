/* The configurations that lose least over all the points. */
#include "run/tuning/tuner.h"

#include <math.h>
#include <stdlib.h>

static bool counts(const gml_result *result, bool among_finalists) {
    return gml_is_ranked(result) && (!among_finalists || result->stage == GML_FINALIST);
}

/* For each search, the least time of all that solve its problem. Release with free(). */
static double *find_best_times(const gml_tuning *tuning, bool among_finalists) {
    double *best_ns = gml_allocate(tuning->case_count, sizeof *best_ns);
    for (size_t t = 0; t < tuning->case_count; t++) {
        const gml_search *search = &tuning->cases[t].search;
        best_ns[t] = INFINITY;
        for (size_t i = 0; i < search->count; i++)
            if (counts(search->trials[i].result, among_finalists))
                best_ns[t] = fmin(best_ns[t], search->trials[i].result->time.median);
    }
    for (size_t t = 0; t < tuning->case_count; t++)
        for (size_t u = 0; tuning->cases[t].founder && u < tuning->case_count; u++)
            if (tuning->cases[u].founder && tuning->cases[u].founder->answer_of == tuning->cases[t].founder->answer_of)
                best_ns[t] = fmin(best_ns[t], best_ns[u]);
    return best_ns;
}

/* INFINITY unless it is ranked at every point. */
static double find_worst_ratio(const gml_tuning *tuning, const double *best_ns, bool among_finalists,
                               const gml_compromise *candidate) {
    double worst = 0;
    size_t points = 0;
    for (size_t t = 0; t < tuning->case_count; t++) {
        if (tuning->cases[t].family != candidate->family)
            continue;
        const gml_trial *trial = gml_search_find(&tuning->cases[t].search, candidate->configuration);
        if (!trial || !counts(trial->result, among_finalists))
            return INFINITY;
        worst = fmax(worst, trial->result->time.median / best_ns[t]);
        points++;
    }
    return points == tuning->point_count ? worst : INFINITY;
}

size_t gml_find_compromises(const gml_tuning *tuning, bool among_finalists, gml_compromise *found, size_t most) {
    double *best_ns = find_best_times(tuning, among_finalists);
    size_t count = 0;
    for (const gml_tuned_case *tuned = tuning->cases; tuned < tuning->cases + tuning->case_count; tuned++)
        for (size_t i = 0; tuned->point == 0 && i < tuned->search.count; i++) {
            const gml_trial *trial = &tuned->search.trials[i];
            gml_compromise candidate = {tuned->family, trial->configuration, .first = trial->result};
            candidate.worst_time_ratio = find_worst_ratio(tuning, best_ns, among_finalists, &candidate);
            if (!(candidate.worst_time_ratio < (count < most ? INFINITY : found[most - 1].worst_time_ratio)))
                continue;
            count += count < most;
            size_t place = count - 1;
            for (; place && found[place - 1].worst_time_ratio > candidate.worst_time_ratio; place--)
                found[place] = found[place - 1];
            found[place] = candidate;
        }
    free(best_ns);
    return count;
}
