/* A search through one space, apart from any device.

   A strategy is a function that names the next configuration to try, from the trials so far. gml_search_run joins it to
   a measuring callback, which may as well read a recording:

       gml_search search;
       gml_search_start(&search, &(gml_search_desc){view, seed});
       gml_search_run(&search, gml_guided_strategy, &(gml_search_calls){.measure = look_up, .ahead = 32});

   A strategy is asked ahead of the measurements, so that shaders can be compiled meanwhile. */
#pragma once

#include "manifest/space.h"

typedef struct gml_share {
    uint32_t index, count; /* the index counts from 0; a count of 0 is the whole */
} gml_share;

typedef struct gml_search_desc {
    gml_space_view *view;
    uint32_t seed;
    gml_share share;
    uint64_t listing_effort; /* see gml_space_list */
} gml_search_desc;

typedef struct gml_trial {
    uint64_t configuration;
    double ns; /* 0 until it is measured; INFINITY if it is of no use */
    struct gml_result *result;
} gml_trial;

typedef struct gml_search {
    gml_search_desc desc;
    gml_arena arena;
    gml_configurations all; /* empty unless it is whole */
    uint32_t *order;        /* a shuffle of its places */
    gml_trial *trials;
    size_t count, next; /* those before the next have been measured */
    uint32_t *slots;    /* a hash table of 1 + each trial's place */
    size_t slot_count;
    uint32_t draws, random_words;
    void *model; /* the strategy's own, in the arena */
} gml_search;

void gml_search_start(gml_search *search, const gml_search_desc *desc);
void gml_search_free(gml_search *search);

/* A trial's address holds until the next is added. NULL if there is none. */
gml_trial *gml_search_find(const gml_search *search, uint64_t configuration);
/* Or finds it. */
gml_trial *gml_search_add(gml_search *search, uint64_t configuration);

bool gml_search_owns(const gml_search *search, uint64_t configuration); /* in its share */
/* Whether it is allowed, is in the share, and has no trial. */
bool gml_search_may_try(const gml_search *search, uint64_t configuration);
/* Of an order at random that is the same in every share. False past its end. In a space that is not listed, one may
   come twice, and false only says that none was found this time. */
bool gml_search_nth(const gml_search *search, uint32_t n, uint64_t *configuration);
/* The next of the search's random numbers, below the limit. */
uint32_t gml_search_random(gml_search *search, size_t limit);

/* False if it finds no configuration that may be tried. */
typedef bool (*gml_strategy)(gml_search *search, uint64_t *next);

/* random_strategy.c: left to its end, it is the exhaustive one. */
bool gml_random_strategy(gml_search *search, uint64_t *next);
/* guided_strategy.c */
bool gml_guided_strategy(gml_search *search, uint64_t *next);
/* How far ahead to ask it, for so many compilers: further keeps them busier, but it then knows less. */
static inline size_t gml_guided_lead(unsigned threads) { return 2 * (size_t)threads; }

typedef struct gml_search_calls {
    void (*prepare)(void *context, gml_trial *trial); /* optional: it will be measured soon */
    bool (*measure)(void *context, gml_trial *trial); /* sets its time; false ends the search */
    void *context;
    size_t ahead; /* how many trials may wait for their time */
} gml_search_calls;

/* Adds trials until as many wait as may. gml_search_run does this by itself. */
void gml_search_propose(gml_search *search, gml_strategy strategy, const gml_search_calls *calls);
/* Until the callback ends it, or the strategy finds nothing more in a listed space. In one that is not listed, the
   callback gets NULL whenever nothing was found, so that it can still end the search. */
void gml_search_run(gml_search *search, gml_strategy strategy, const gml_search_calls *calls);
