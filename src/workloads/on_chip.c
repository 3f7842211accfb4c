/* Kernels that are bound by something on the chip: registers, branches, barriers or shared memory's banks. `kernel`
   says which. Each thread makes one word from the seed. */
#include "case/streams.h"
#include "workloads/workloads.h"

#include "../../shaders/on_chip/on_chip.h"

#include <math.h>

static const gml_array *first_period(gml_case *c, uint32_t count, gml_make_fn make, gml_bytes args) {
    return gml_recipe(c, &(gml_array_desc){GML_MIN(count, GML_THREAD_PERIOD), .make = make, .args = args});
}

static gml_slot periodic_output(gml_case *c, uint32_t count, gml_make_fn make, gml_bytes args) {
    return gml_output(c, gml_repeated(c, first_period(c, count, make, args), count));
}

/* ---- Live values ---- */

#define MOST_LOADS 256 /* a thread; the size holds that many for each */

typedef struct pressure {
    uint32_t count, seed, passes, loads, factor, live;
} pressure;

static void update_values(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const pressure p = *(const pressure *)in->args;
    const uint32_t last = p.live - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t values[GML_UPDATES] = {0};
        uint32_t x = gml_first_word(p.seed, (uint32_t)(first + i));
        for (uint32_t k = 0; k < GML_UPDATES; k++)
            values[k & last] = x = x * p.factor + 1;
        for (uint32_t k = 0; k < p.passes * GML_UPDATES; k++)
            values[k & last] = values[k & last] * p.factor + values[(k + 1) & last];
        for (uint32_t k = 0; k < GML_UPDATES; k++)
            x = x * p.factor + values[k & last];
        ((uint32_t *)out)[i] = x;
    }
}

static void add_loaded_words(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const pressure p = *(const pressure *)in->args;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)out)[i] = ((const uint32_t *)in->from[0])[(first + i) % GML_THREAD_PERIOD];
    for (uint32_t load = 0; load < p.passes * p.loads; load++)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            ((uint32_t *)out)[i] += gml_random_bits(p.seed, load * p.count + (uint32_t)first + i);
}

static void describe_live_values(gml_case *c) {
    pressure p = {gml_count(c, 4ULL * MOST_LOADS), gml_seed(c, 0), .factor = GML_FACTOR_A};
    p.passes = gml_param_in(c, "passes", 1, 32);
    p.loads = gml_param_in(c, "loads", 0, MOST_LOADS / p.passes);
    p.live = gml_param_in(c, "LIVE", 2, GML_UPDATES);
    if (GML_UPDATES % p.live)
        gml_reject(c, "LIVE is %u, but must be a power of two", p.live);
    uint64_t words = (uint64_t)p.count * p.passes * p.loads;
    const gml_array *period = first_period(c, p.count, update_values, (gml_bytes)GML_BYTES(p));
    gml_slot in = gml_input(c, gml_random(c, p.seed, GML_MAX(words, 1), GML_RANDOM_BITS));
    gml_slot out = gml_output(
        c, gml_recipe(c, &(gml_array_desc){p.count, .make = add_loaded_words, .args = GML_BYTES(p), .from = {period}}));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out, in}, .threads = {p.count}, .push = GML_BYTES(p)});
    gml_work(c, &(gml_work_desc){.bytes = 4 * words,
                                 .items = (uint64_t)p.count * (p.passes + 2) * GML_UPDATES,
                                 .ceiling = words ? GML_CEILING_READ : GML_CEILING_NONE});
}

/* ---- Branches ---- */

/* A thread takes path B in every other run of `run_length` threads, and if its first word is under `threshold`. */
typedef struct branching {
    uint32_t count, seed, run_length, threshold, steps;
} branching;

static bool takes_b(const branching *b, uint32_t thread) {
    return (thread & b->run_length) || gml_first_word(b->seed, thread) < b->threshold;
}

static uint32_t churn(uint32_t x, uint32_t steps, uint32_t factor) {
    for (uint32_t k = 0; k < steps; k++)
        x = gml_churn(x, factor);
    return x;
}

static void follow_paths(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const branching *b = in->args;
    for (uint32_t i = (uint32_t)first; i < first + count; i++)
        ((uint32_t *)out)[i - first] =
            churn(gml_first_word(b->seed, i), b->steps, takes_b(b, i) ? GML_FACTOR_B : GML_FACTOR_A);
}

static void describe_branches(gml_case *c) {
    uint32_t lanes = c->device->subgroup_size;
    const uint32_t run_lengths[] = {0, lanes, 1};
    double odds = gml_param_or(c, "odds_percent", 0, 0, 99) / 100.0;
    const branching b = {gml_count(c, 4), gml_seed(c, 0),
                         run_lengths[GML_CHOICE(c, "alternate", "never", "subgroups", "lanes")],
                         (uint32_t)(odds * UINT32_MAX), GML_PATH_STEPS};
    gml_slot out = periodic_output(c, b.count, follow_paths, (gml_bytes)GML_BYTES(b));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out}, .threads = {b.count}, .push = GML_BYTES(b)});
    gml_work(c, &(gml_work_desc){.items = b.count, .ceiling = GML_CEILING_NONE});
    const double paths[] = {b.run_length == 1 ? 2 : 2 - pow(odds, lanes) - pow(1 - odds, lanes), 2, 1};
    gml_metric(c, "paths_run", paths[GML_CHOICE(c, "FORM", "branch", "select_result", "select_operand")]);
}

/* ---- Barriers ---- */

typedef struct exchanging {
    uint32_t count, seed, exchanges;
} exchanging;

static void exchange_in_rings(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const exchanging e = *(const exchanging *)in->args;
    for (uint32_t i = (uint32_t)first; i < first + count; i++) {
        uint32_t ring[4];
        for (uint32_t lane = 0; lane < 4; lane++)
            ring[lane] = gml_first_word(e.seed, i / 4 * 4 + lane);
        for (uint32_t exchange = 0; exchange < e.exchanges; exchange++) {
            uint32_t offered[4];
            for (uint32_t lane = 0; lane < 4; lane++)
                offered[lane] = churn(ring[lane], GML_TILE_STEPS / e.exchanges, GML_FACTOR_A);
            for (uint32_t lane = 0; lane < 4; lane++)
                ring[lane] = offered[lane] + 2 * offered[(lane + 1) % 4];
        }
        ((uint32_t *)out)[i - first] = ring[i % 4];
    }
}

static void exchange_between_dispatches(gml_case *c, exchanging e, gml_slot out) {
    uint32_t whole_rings = (uint32_t)gml_round_up(e.count, 4);
    gml_slot words[2];
    for (size_t i = 0; i < 2; i++)
        words[i] = gml_scratch(c, 4ULL * whole_rings);
    for (uint32_t done = 0; done <= e.exchanges; done++) {
        bool last = done == e.exchanges;
        const uint32_t push[] = {last ? e.count : whole_rings, e.seed, done};
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {last ? out : words[done % 2], words[(done + 1) % 2]},
                                             .threads = {push[0]},
                                             .push = GML_BYTES(push)});
    }
}

static void describe_barriers(gml_case *c) {
    enum { SUBGROUP, WORKGROUP, DISPATCH };
    const exchanging e = {gml_count(c, 4), gml_seed(c, 0), gml_param_in(c, "EXCHANGES", 1, GML_TILE_STEPS)};
    uint32_t scope = GML_CHOICE(c, "scope", "subgroup", "workgroup", "dispatch");
    uint32_t workgroup = gml_param_or(c, "WORKGROUP", gml_device_default_workgroup(c->device), 4, 4096);
    if (GML_TILE_STEPS % e.exchanges || workgroup % 4)
        gml_reject(c, "EXCHANGES must be a power of two, and WORKGROUP a multiple of 4");
    if (scope == SUBGROUP) {
        gml_require(c, GML_FEATURE_FIXED_SUBGROUPS);
        if (workgroup % c->device->subgroup_size || c->device->subgroup_size < 4)
            gml_skip(c, "a workgroup of %u is not made of whole subgroups of at least 4 lanes", workgroup);
    }
    gml_slot out = periodic_output(c, e.count, exchange_in_rings, (gml_bytes)GML_BYTES(e));
    if (scope == DISPATCH)
        exchange_between_dispatches(c, e, out);
    else
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {out},
                                             .threads = {e.count},
                                             .push = GML_BYTES(e),
                                             .macros = {{"SUBGROUP_BARRIER", scope == SUBGROUP}}});
    gml_work(c, &(gml_work_desc){.items = e.count, .ceiling = GML_CEILING_NONE});
}

/* ---- Banks ---- */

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

static void describe_banks(gml_case *c) {
    const tile_walk w = walk_of(c);
    GML_CHOICE(c, "ACCESS", "load", "store");
    gml_slot out = periodic_output(c, w.count, sum_windows, (gml_bytes)GML_BYTES(w));
    gml_dispatch(c, &(gml_dispatch_desc){.slots = {out}, .threads = {w.count}, .push = GML_BYTES(w)});
    gml_work(c, &(gml_work_desc){.items = (uint64_t)w.count * GML_BANK_TRIPS * GML_BANK_WINDOWS,
                                 .ceiling = GML_CEILING_NONE});
    gml_metric(c, "conflict_degree", conflict_degree(&w));
}

void gml_workload_on_chip(gml_case *c) {
    static const gml_describe_fn kernels[] = {describe_live_values, describe_branches, describe_barriers,
                                              describe_banks};
    kernels[GML_CHOICE(c, "kernel", "live_values", "branches", "barriers", "banks")](c);
}
