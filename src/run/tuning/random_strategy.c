/* The strategy that takes configurations at random, each once. */
#include "run/tuning/search.h"

#include "base/numbers.h"

#define DRAWS_A_SHARE 16 /* in a space that is not listed */

bool gml_random_strategy(gml_search *search, uint64_t *next) {
    size_t left = search->all.is_whole ? SIZE_MAX : DRAWS_A_SHARE * (size_t)GML_MAX(search->desc.share.count, 1);
    while (left-- && gml_search_nth(search, search->draws++, next))
        if (gml_search_may_try(search, *next))
            return true;
    return false;
}
