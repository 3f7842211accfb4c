/* The strategy for a budget. After a start at random, it breeds candidates from the fastest trials, and tries the one
   that is most promising by what each value, and each pair of values, has done for the trials so far. */
#include "run/tuning/search.h"

#include "base/numbers.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

#define RANDOM_START 8
#define RANDOM_ONE_IN 20
#define UNGUIDED_ONE_IN 3
#define PARENTS 4
#define CANDIDATES 64
#define WEIGHTS 65536
#define LESSONS 128 /* for each choice */
#define LEARNING_RATE 0.3
#define BANDS 8
#define MAX_FEATURES (GML_MAX_TUNED_NAMES * GML_MAX_TUNED_NAMES)

typedef struct features {
    uint32_t weights[MAX_FEATURES];
    size_t count;
} features;

static void add_feature(features *found, uint32_t first, uint32_t second, uint32_t first_value, uint32_t second_value) {
    found->weights[found->count++] = gml_mix(first << 26 | second << 20 | first_value << 10 | second_value) % WEIGHTS;
}

/* A long list is cut into bands, so that a trial also tells of the values near its own. */
static void find_features(const gml_search_space *space, uint64_t configuration, features *found) {
    uint32_t digits[GML_MAX_TUNED_NAMES];
    uint32_t bands[GML_MAX_TUNED_NAMES];
    gml_space_digits(space, configuration, digits);
    found->count = 0;
    for (uint32_t i = 0; i < space->axis_count; i++) {
        const uint32_t count = (uint32_t)space->axes[i].count;
        bands[i] = digits[i] * BANDS / count;
        for (uint32_t level = 0, cuts = BANDS; level == 0 || cuts / 2 < count; level++, cuts *= 2)
            add_feature(found, i, i, level, digits[i] * cuts / count);
        for (uint32_t j = 0; j < i; j++)
            add_feature(found, i, j, bands[i], bands[j]);
    }
}

static double predict(const float *weights, const features *of) {
    double sum = 0;
    for (size_t i = 0; i < of->count; i++)
        sum += weights[of->weights[i]];
    return sum;
}

/* It learns speed as a share of the best, which spends none of the model on how slow the losers are. */
static void learn(gml_search *search, float *weights, double best_ns) {
    features of;
    for (size_t lesson = 0; lesson < LESSONS; lesson++) {
        const gml_trial *trial = &search->trials[gml_search_random(search, search->count)];
        if (!(trial->ns > 0))
            continue;
        find_features(search->desc.view->space, trial->configuration, &of);
        const double miss = best_ns / trial->ns - predict(weights, &of);
        for (size_t i = 0; i < of.count; i++)
            weights[of.weights[i]] += (float)(LEARNING_RATE * miss / (double)of.count);
    }
}

/* The fastest first. Gives how many trials have a time. */
static size_t find_parents(const gml_search *search, gml_trial parents[PARENTS + 1]) {
    size_t timed = 0;
    for (const gml_trial *trial = search->trials; trial && trial < search->trials + search->count; trial++) {
        if (!(trial->ns > 0) || isinf(trial->ns))
            continue;
        size_t place = GML_MIN(timed, PARENTS);
        for (timed++; place && parents[place - 1].ns > trial->ns; place--)
            parents[place] = parents[place - 1];
        parents[place] = *trial;
    }
    return timed;
}

/* A list's order usually means something, so short steps are as likely as long ones, on a scale of doublings. */
static uint32_t mutate(gml_search *search, uint32_t digit, size_t count) {
    const size_t reach = (size_t)1 << gml_search_random(search, (size_t)log2((double)count) + 1);
    const size_t step = (1 + gml_search_random(search, reach)) % count;
    return (uint32_t)((digit + (gml_search_random(search, 2) ? step : count - step)) % count);
}

static uint64_t breed(gml_search *search, const gml_trial *parents) {
    const gml_search_space *space = search->desc.view->space;
    uint32_t digits[2][GML_MAX_TUNED_NAMES];
    for (size_t i = 0; i < 2; i++)
        gml_space_digits(space, parents[gml_search_random(search, PARENTS)].configuration, digits[i]);
    const bool crosses = gml_search_random(search, 2);
    for (size_t i = 0; i < space->axis_count; i++) {
        digits[0][i] = digits[crosses && gml_search_random(search, 2)][i];
        if (gml_search_random(search, space->axis_count) < 2)
            digits[0][i] = mutate(search, digits[0][i], space->axes[i].count);
    }
    return gml_space_configuration(space, digits[0]);
}

bool gml_guided_strategy(gml_search *search, uint64_t *next) {
    gml_trial parents[PARENTS + 1];
    if (find_parents(search, parents) < RANDOM_START || !gml_search_random(search, RANDOM_ONE_IN))
        return gml_random_strategy(search, next);
    if (!search->model)
        search->model = gml_arena_allocate(&search->arena, WEIGHTS, sizeof(float));
    learn(search, search->model, parents[0].ns);
    /* The model favours what it has seen, and alone would creep along a long list. */
    const size_t wanted = gml_search_random(search, UNGUIDED_ONE_IN) ? CANDIDATES : 1;
    double best = -INFINITY;
    features of;
    for (size_t tries = 0, found = 0; found < wanted && tries < 16 * (size_t)CANDIDATES; tries++) {
        uint64_t candidate = breed(search, parents);
        if (!found && tries >= CANDIDATES && tries < 2 * (size_t)CANDIDATES) /* `where` ties the names together */
            gml_space_repair(search->desc.view, &candidate);
        if (!gml_search_may_try(search, candidate))
            continue;
        found++;
        find_features(search->desc.view->space, candidate, &of);
        const double promise = predict(search->model, &of);
        *next = promise > best ? candidate : *next;
        best = fmax(best, promise);
    }
    return !isinf(best) || gml_random_strategy(search, next);
}
