#include "run/tuning/search.h"

#include "base/numbers.h"
#include "base/random.h"

#include <stdlib.h>

uint32_t gml_search_random(gml_search *search, size_t limit) {
    return gml_scale_below(gml_random_bits(gml_mix(search->desc.seed), search->random_words++), (uint32_t)limit);
}

void gml_search_start(gml_search *search, const gml_search_desc *desc) {
    *search = (gml_search){*desc, .all = gml_space_list(desc->view, GML_MAX_CONFIGURATIONS, desc->listing_effort)};
    gml_configurations *all = &search->all;
    uint64_t *listed = all->items;
    all->count = all->is_whole ? all->count : 0;
    all->items = gml_arena_copy(&search->arena, listed, all->count * sizeof *listed);
    free(listed);
    search->order = gml_arena_allocate(&search->arena, all->count, sizeof *search->order);
    for (uint32_t i = 0; i < all->count; i++) {
        const uint32_t other = gml_search_random(search, i + 1);
        search->order[i] = search->order[other];
        search->order[other] = i;
    }
}

void gml_search_free(gml_search *search) {
    free(search->slots);
    gml_arena_free(&search->arena);
}

static uint32_t scramble(uint64_t configuration) {
    return gml_mix((uint32_t)configuration ^ gml_mix((uint32_t)(configuration >> 32)));
}

static uint32_t *slot_of(const gml_search *search, uint64_t configuration) {
    size_t slot = gml_scale_below(scramble(configuration), (uint32_t)search->slot_count);
    while (search->slots[slot] && search->trials[search->slots[slot] - 1].configuration != configuration)
        slot = (slot + 1) % search->slot_count;
    return &search->slots[slot];
}

gml_trial *gml_search_find(const gml_search *search, uint64_t configuration) {
    const uint32_t place = search->count ? *slot_of(search, configuration) : 0;
    return place ? &search->trials[place - 1] : NULL;
}

gml_trial *gml_search_add(gml_search *search, uint64_t configuration) {
    if (2 * search->count >= search->slot_count) {
        free(search->slots);
        search->slot_count = 4 * search->count + 4;
        search->slots = gml_allocate(search->slot_count, sizeof *search->slots);
        for (uint32_t i = 0; i < search->count; i++)
            *slot_of(search, search->trials[i].configuration) = i + 1;
    }
    uint32_t *slot = slot_of(search, configuration);
    if (!*slot) {
        GML_APPEND(&search->arena, search->trials, search->count)->configuration = configuration;
        *slot = (uint32_t)search->count;
    }
    return &search->trials[*slot - 1];
}

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The shares of a listed space are dealt out in turn, so that even a small one is split evenly. */
bool gml_search_owns(const gml_search *search, uint64_t configuration) {
    const gml_share share = search->desc.share;
    const gml_configurations *all = &search->all;
    if (share.count < 2)
        return true;
    const uint64_t *found =
        all->count ? bsearch(&configuration, all->items, all->count, sizeof *found, by_value) : NULL;
    return (found ? (uint32_t)(found - all->items) : scramble(configuration)) % share.count == share.index;
}

bool gml_search_may_try(const gml_search *search, uint64_t configuration) {
    gml_error reported_later;
    return !gml_search_find(search, configuration) && gml_search_owns(search, configuration) &&
           gml_space_allows(search->desc.view, configuration, &reported_later);
}

bool gml_search_nth(const gml_search *search, uint32_t n, uint64_t *configuration) {
    if (!search->all.is_whole)
        return gml_space_draw(search->desc.view, gml_mix(~search->desc.seed) + n, configuration);
    if (n < search->all.count)
        *configuration = search->all.items[search->order[n]];
    return n < search->all.count;
}

void gml_search_propose(gml_search *search, gml_strategy strategy, const gml_search_calls *calls) {
    uint64_t configuration = 0;
    while (search->next < search->count && search->trials[search->next].ns > 0)
        search->next++;
    while (search->count - search->next < GML_MAX(calls->ahead, 1) && strategy(search, &configuration)) {
        gml_trial *trial = gml_search_add(search, configuration);
        if (calls->prepare)
            calls->prepare(calls->context, trial);
    }
}

void gml_search_run(gml_search *search, gml_strategy strategy, const gml_search_calls *calls) {
    for (;;) {
        gml_search_propose(search, strategy, calls);
        gml_trial *trial = search->next < search->count ? &search->trials[search->next++] : NULL;
        if ((!trial && search->all.is_whole) || !calls->measure(calls->context, trial))
            return;
    }
}
