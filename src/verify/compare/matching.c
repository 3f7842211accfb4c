/* Bipartite matching by augmenting paths. In a round, every row without a partner searches breadth first, a step at a
   time and in turn, and no row of the reference is visited twice. Edges are never listed: two trees find them. */
#include "base/os.h"
#include "verify/compare/rows.h"

#include <stdlib.h>

typedef struct search {
    gml_matching *matching;
    gml_row_tree *unowned, *unvisited;
    uint32_t *parents, *roots; /* of each row of `got`: who wants its partner, and for whose sake */
    uint32_t *queue;           /* a ring, with room for every row */
    size_t head, waiting;
} search;

static void enqueue(search *job, uint32_t row) {
    job->queue[(job->head + job->waiting++) % job->matching->got.count] = row;
}

/* If an unowned row fits, `row` takes it, and each row on the path to it takes the partner of the next. */
static bool augment_from(search *job, uint32_t row) {
    gml_matching *matching = job->matching;
    uint32_t partner = gml_row_tree_take(job->unowned, gml_row(&matching->got, row));
    if (partner == GML_NO_ROW)
        return false;
    for (;; row = job->parents[row]) {
        uint32_t released = matching->partners[row];
        matching->partners[row] = partner;
        matching->owners[partner] = row;
        if (released == GML_NO_ROW)
            return true;
        partner = released;
    }
}

/* Gives how many rows gained a partner. */
static size_t run_round(search *job, size_t most_roots) {
    gml_matching *matching = job->matching;
    gml_row_tree_put_all_back(job->unvisited);
    for (uint32_t row = 0; row < matching->got.count; row++) {
        job->roots[row] = GML_NO_ROW;
        if (matching->partners[row] == GML_NO_ROW && job->waiting < most_roots) {
            job->roots[row] = row;
            enqueue(job, row);
        }
    }
    size_t gained = 0;
    while (job->waiting) {
        uint32_t row = job->queue[job->head];
        job->head = (job->head + 1) % matching->got.count;
        job->waiting--;
        if (matching->partners[job->roots[row]] != GML_NO_ROW)
            continue;
        uint32_t wanted = gml_row_tree_take(job->unvisited, gml_row(&matching->got, row));
        if (wanted == GML_NO_ROW)
            continue;
        enqueue(job, row);
        uint32_t owner = matching->owners[wanted];
        if (job->roots[owner] != GML_NO_ROW) /* it lies on a path that this round has used */
            continue;
        job->parents[owner] = row;
        job->roots[owner] = job->roots[row];
        if (augment_from(job, owner))
            gained++;
        else
            enqueue(job, owner);
    }
    return gained;
}

static bool search_in_rounds(search *job, size_t unmatched, uint32_t *left_over) {
    gml_matching *matching = job->matching;
    size_t count = matching->got.count;
    uint32_t *arrays = gml_os_allocate_large(3 * count * sizeof *arrays);
    job->unvisited = arrays ? gml_row_tree_create(matching->columns, &matching->want, NULL) : NULL;
    bool has_memory = job->unvisited;
    if (has_memory) {
        job->parents = arrays;
        job->roots = arrays + count;
        job->queue = arrays + 2 * count;
        /* A row that finds no path while it searches alone never will, which ends most hopeless searches early. */
        while (unmatched && run_round(job, 1))
            unmatched -= 1 + run_round(job, SIZE_MAX);
    }
    for (uint32_t row = 0; unmatched && *left_over == GML_NO_ROW; row++)
        if (matching->partners[row] == GML_NO_ROW)
            *left_over = row;
    gml_row_tree_destroy(job->unvisited);
    free(arrays);
    return has_memory;
}

bool gml_matching_complete(gml_matching *matching, uint32_t *left_over) {
    search job = {matching, gml_row_tree_create(matching->columns, &matching->want, matching->owners)};
    if (!job.unowned)
        return false;
    size_t unmatched = 0;
    for (uint32_t row = 0; row < matching->got.count; row++)
        unmatched += matching->partners[row] == GML_NO_ROW && !augment_from(&job, row);
    *left_over = GML_NO_ROW;
    bool has_memory = !unmatched || search_in_rounds(&job, unmatched, left_over);
    gml_row_tree_destroy(job.unowned);
    return has_memory;
}
