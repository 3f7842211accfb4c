#include "workloads/pieces/shares.h"

#include "base/numbers.h"
#include "base/parallel.h"

#define SHARES 256

typedef struct search {
    size_t count;
    bool (*passes)(const void *context, size_t index);
    const void *context;
    size_t failures[SHARES]; /* the first of each share, or `count` */
} search;

static void search_shares(void *context, size_t first, size_t count) {
    search *job = context;
    for (size_t share = first; share < first + count; share++) {
        size_t index = gml_share_start(share, SHARES, job->count);
        size_t end = gml_share_start(share + 1, SHARES, job->count);
        while (index < end && job->passes(job->context, index))
            index++;
        job->failures[share] = index < end ? index : job->count;
    }
}

size_t gml_first_failure(size_t count, bool (*passes)(const void *context, size_t index), const void *context) {
    search job = {count, passes, context};
    gml_parallel_for(SHARES, 1, search_shares, &job);
    size_t first = count;
    for (size_t share = 0; share < SHARES; share++)
        first = GML_MIN(first, job.failures[share]);
    return first;
}
