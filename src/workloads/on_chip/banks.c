/* Lanes that load or store shared memory in a `pattern`, and the model of its bank conflicts. */
#include "workloads/on_chip/kernels.h"

typedef struct tile_walk {
    uint32_t count, seed, row_step, column_step, pitch, swizzle, drift;
} tile_walk;

static uint32_t word_of_lane(const tile_walk *w, uint32_t lane) {
    uint32_t row = lane * w->row_step;
    return row * w->pitch + ((lane * w->column_step) ^ (row & w->swizzle));
}

static void sum_windows(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const tile_walk *w = in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = word_of_lane(w, (uint32_t)((first + i) % GML_BANKS));
        uint32_t sum = 0;
        for (uint32_t window = 0; window < GML_BANK_WINDOWS; window++)
            sum += gml_random_bits(w->seed, word + window * GML_BANKS);
        ((uint32_t *)out)[i] = GML_BANK_TRIPS * sum;
    }
}

/* The most distinct words that 32 lanes ask of one bank. Lanes that share a word are served at once. */
static uint32_t conflict_degree(const tile_walk *w) {
    uint32_t words_in_bank[GML_BANKS] = {0};
    uint32_t degree = 1;
    for (uint32_t lane = 0; lane < GML_BANKS; lane++) {
        uint32_t word = word_of_lane(w, lane);
        words_in_bank[word % GML_BANKS] += lane == 0 || word != word_of_lane(w, lane - 1);
        degree = GML_MAX(degree, words_in_bank[word % GML_BANKS]);
    }
    return degree;
}

/* A stride is the first column of a tile with that pitch. */
static tile_walk walk_of(gml_case *c) {
    enum { BROADCAST, CONSECUTIVE, STRIDED, TILE };
    enum { ROW, COLUMN, DIAGONAL };
    tile_walk w = {gml_count(c, 4), gml_seed(c, 0), .row_step = 1};
    uint32_t pattern = GML_CHOICE(c, "pattern", "broadcast", "consecutive", "strided", "tile");
    if (pattern != TILE) {
        w.pitch = pattern == STRIDED ? gml_param_in(c, "stride", 0, GML_MAX_PITCH) : pattern == CONSECUTIVE;
        return w;
    }
    uint32_t walk = GML_CHOICE(c, "walk", "row", "column", "diagonal");
    w.row_step = walk != ROW;
    w.column_step = walk != COLUMN;
    w.pitch = gml_param_in(c, "pitch", GML_BANKS, GML_MAX_PITCH);
    w.swizzle = gml_param_or(c, "swizzle", 0, 0, GML_BANKS - 1);
    return w;
}

void gml_describe_banks(gml_case *c) {
    const tile_walk w = walk_of(c);
    GML_CHOICE(c, "ACCESS", "load", "store");
    gml_slot out = gml_periodic_output(c, w.count, sum_windows, (gml_bytes)GML_BYTES(w));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out}, .threads = {w.count}, .push = GML_BYTES(w)});
    gml_work(c, &(gml_work_desc){.items = (uint64_t)w.count * GML_BANK_TRIPS * GML_BANK_WINDOWS,
                                 .ceiling = GML_CEILING_NONE});
    gml_metric(c, "conflict_degree", conflict_degree(&w));
}
