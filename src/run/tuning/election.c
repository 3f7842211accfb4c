/* Chooses the reference where no `expect` and no other variant gives one.

   The first configuration is the reference, unless twice as many of a panel agree on another answer. The panel depends
   on the space and the seed alone, so every share of a search comes to the same reference. */
#include "run/tuning/tuner.h"

#include <math.h>

#define PANEL 32
#define UNANIMOUS 6 /* so many that agree, with none against, end the vote */
#define MOST_CHALLENGERS 3

typedef struct election {
    const gml_tuner *tuner;
    gml_tuned_case *tuned;
    gml_result *members[PANEL];
    size_t count;
    uint32_t draws;
} election;

/* A share, or a list of configurations, may lack the member. It is then not ranked. */
static void add_member(election *vote, uint64_t configuration) {
    gml_search *search = &vote->tuned->search;
    const bool is_own = gml_search_find(search, configuration) ||
                        (!vote->tuner->tuning->desc.configurations && gml_search_owns(search, configuration));
    gml_result *result = gml_configuration_result(vote->tuner, vote->tuned, configuration);
    for (size_t i = 0; i < vote->count; i++)
        if (vote->members[i] == result)
            return;
    if (!is_own)
        result->stage = GML_ONLY_A_REFERENCE;
    vote->members[vote->count++] = result;
    gml_compile_ahead(vote->tuner, result);
}

static void enlarge(election *vote, size_t size) {
    uint64_t configuration = 0;
    for (; vote->count < size && vote->draws < 2 * PANEL; vote->draws++)
        if (gml_search_nth(&vote->tuned->search, vote->draws, &configuration))
            add_member(vote, configuration);
}

static void screen_again(const election *vote, gml_result *member) {
    if (member->lost_device || !gml_runner_recover(vote->tuner->runner))
        return;
    gml_result_clear(member);
    gml_screen(vote->tuner, vote->tuned, member, INFINITY);
}

static bool dissents(const gml_result *member) {
    return member->reference && (member->verdict.is_wrong || (member->status == GML_OK && member->verdict.differs));
}

static size_t count_votes(const election *vote, const gml_result *candidate) {
    size_t votes = 0;
    for (size_t i = 0; i < vote->count; i++)
        votes += vote->members[i]->status == GML_OK && vote->members[i]->answer_of == candidate;
    return votes;
}

static size_t count_dissenters(const election *vote) {
    size_t count = 0;
    for (size_t i = 0; i < vote->count; i++)
        count += dissents(vote->members[i]);
    return count;
}

/* Gives the winner. */
static gml_result *hear_challengers(election *vote, gml_result *incumbent) {
    size_t needed = 2 * count_votes(vote, incumbent);
    for (size_t i = 0, heard = 0; i < vote->count && heard < MOST_CHALLENGERS && count_dissenters(vote) >= needed;
         i++) {
        if (!dissents(vote->members[i]))
            continue;
        vote->tuned->founder = NULL;
        screen_again(vote, vote->members[i]);
        gml_result *challenger = vote->tuned->founder;
        heard += challenger != NULL;
        for (size_t j = i + 1; challenger && j < vote->count; j++)
            if (dissents(vote->members[j]))
                screen_again(vote, vote->members[j]);
        if (challenger && count_votes(vote, challenger) >= needed) {
            incumbent = challenger;
            needed = count_votes(vote, challenger) + 1;
        }
    }
    return incumbent;
}

static bool is_due(const gml_tuner *tuner, gml_tuned_case *tuned) {
    const gml_space_view *view = tuned->search.desc.view;
    if (view->space->size < 2 || view->planned.yardstick || !gml_runner_recover(tuner->runner))
        return false;
    gml_arena arena = {0};
    const gml_result first = {.planned = gml_space_case(&arena, tuned->search.desc.view, tuned->first_configuration)};
    gml_case *c = gml_runner_describe(tuner->runner, &first);
    const bool due = c->problem.text[0] || gml_needs_a_reference(c);
    gml_case_destroy(c);
    gml_arena_free(&arena);
    return due;
}

static void hold(election *vote) {
    gml_tuned_case *tuned = vote->tuned;
    if (gml_space_allows(tuned->search.desc.view, tuned->first_configuration, &(gml_error){0}))
        add_member(vote, tuned->first_configuration);
    enlarge(vote, UNANIMOUS);
    for (size_t i = 0; i < vote->count; i++) {
        screen_again(vote, vote->members[i]);
        if (tuned->founder && tuned->founder->reference)
            return;
        const size_t votes = tuned->founder ? count_votes(vote, tuned->founder) : 0;
        enlarge(vote, count_dissenters(vote) ? PANEL : GML_MIN(i + 1 + UNANIMOUS - GML_MIN(votes, UNANIMOUS), PANEL));
    }
    gml_result *winner = tuned->founder = tuned->founder ? hear_challengers(vote, tuned->founder) : NULL;
    for (size_t i = 0; winner && i < vote->count; i++) {
        gml_result *member = vote->members[i];
        if (member != winner && member->reference != winner && (member->status == GML_OK || dissents(member)))
            screen_again(vote, member);
    }
}

void gml_elect_reference(const gml_tuner *tuner, gml_tuned_case *tuned) {
    election vote = {tuner, tuned};
    if (!is_due(tuner, tuned))
        return;
    hold(&vote);
    /* Verdicts from a vote that was cut short may be against the wrong reference. */
    const bool is_decided = gml_runner_recover(tuner->runner);
    for (size_t i = 0; i < vote.count; i++) {
        gml_result *member = vote.members[i];
        if (is_decided ? member->stage == GML_ONLY_A_REFERENCE && member != tuned->founder : !member->lost_device)
            gml_result_clear(member);
    }
}
