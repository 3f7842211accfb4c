/* The sort that moves the fewest bytes. Two passes order the keys by their two leading digits, which leaves buckets
   small enough to finish in shared memory. A bucket that is too large gets the other passes of the one-sweep sort to
   itself. If most would be, the same dispatches are a plain one-sweep sort. The device decides: shaders/sort/plan.h. */
#include "primitives/macros.h"
#include "primitives/onesweep.h"
#include "primitives/shapes.h"

#include "../../shaders/sort/plan.h"
#include "../../shaders/sort/sweep.h"

#include <math.h>

#define LEADING_PASSES 2
#define STORAGE_BUFFERS 7
/* With less, the further dispatches cost more than the passes that they save. */
#define LEAST_KEYS (1U << 22)
#define LEAST_PAIRS (1U << 23)
#define LEAST_SAVED_PASSES 2
#define LEAST_DEVIATIONS 2.5 /* between the size of a uniform bucket and the most that fits */
#define LEAST_FINISHING_THREADS 16
#define SEGMENT_BYTES 12ULL
#define TILE_BYTES 16ULL
#define GRID_BYTES 12ULL
#define FOLDED_ROW 1024 /* workgroups */

enum { WORKGROUP, PER_THREAD };

typedef struct hybrid {
    gml_case *c;
    const gml_hybrid_options *options;
    const gml_sort_desc *sort;
    gml_sweeps sweeps;
    gml_candidate finish;
    uint32_t digits, capacity;
    bool splits_first; /* keys alone have no order that the first pass must keep */
    gml_slot bucketed; /* the items after the leading passes */
    gml_slot table, plan, starts, grids, segments, tiles, bucket_totals;
} hybrid;

static void begin_stage(const hybrid *h, const char *stage) {
    if (h->options->is_whole_case)
        gml_stage(h->c, stage);
}

static uint32_t low_passes(const hybrid *h) { return h->sweeps.route.passes - LEADING_PASSES; }
static uint32_t low_tile(const hybrid *h) { return h->sweeps.last_shape.workgroup * h->sweeps.last_shape.per_thread; }
static uint32_t key_stride(const hybrid *h) { return h->sweeps.route.item_bytes / 4; }
static bool stays_in_place(const hybrid *h) { return h->bucketed.id == h->sort->sorted_keys.id; }
static gml_slot grid_of(const hybrid *h, uint32_t index) { return gml_slice(h->grids, index * GRID_BYTES, GRID_BYTES); }

/* ---- The size of a segment ---- */

/* In which the keys of a segment may differ. The rest of a word holds the index that keeps the sort stable. */
static uint32_t most_bits(const hybrid *h, uint32_t capacity) {
    uint32_t bits = 32;
    while (!h->splits_first && 1U << (32 - bits) < capacity)
        bits--;
    return bits;
}

static uint32_t bits_in_a_bucket(const hybrid *h) {
    return GML_SORT_SHIFT(low_passes(h), h->sweeps.route.digit_bits, h->sweeps.route.missing_bits);
}

/* The room for those of some uniform keys that differ only in so many bits. */
static double room_for(const hybrid *h, uint32_t bits) {
    const double keys = ldexp(h->sort->count, (int)bits - (int)h->sweeps.route.key_bits);
    return keys + LEAST_DEVIATIONS * sqrt(keys);
}

/* A workgroup takes as long with few keys as with many, so it is cut to the segments that uniform keys make. Where
   those are single buckets it is not: its spare room lets less uniform keys in. */
static uint32_t finishing_threads(const hybrid *h, uint32_t threads, uint32_t per_thread) {
    const gml_device *device = h->c->device;
    const uint32_t capacity = threads * per_thread;
    uint32_t bits = bits_in_a_bucket(h);
    if (room_for(h, bits) > capacity)
        return 2 * threads <= gml_widest_workgroup(device) && 8 * capacity + GML_KIB <= device->max_shared_bytes
                   ? 2 * threads
                   : threads;
    while (bits < most_bits(h, capacity) && room_for(h, bits + 1) <= capacity)
        bits++;
    const uint32_t lanes = h->finish.subgroup_size;
    const uint32_t needed = lanes * (uint32_t)ceil(room_for(h, bits) / per_thread / lanes);
    return bits > bits_in_a_bucket(h) ? GML_MAX(needed, LEAST_FINISHING_THREADS / lanes * lanes) : threads;
}

static void choose_finish(hybrid *h) {
    const gml_candidates candidates = {
        "sort/finish.comp",
        {"FINISH_MOST_THREADS", "FINISH_PER_THREAD"},
        {{{256, 17}}, {{512, 9}}, {{512, 9}, .subgroup_size = 16}, {{512, 9}, .subgroup_size = 8}},
        .bytes = (uint64_t)h->sweeps.route.item_bytes * h->sort->count,
        .ignores_axes = !h->options->is_whole_case};
    h->finish = gml_fit(h->c, &candidates);
    uint32_t threads = h->finish.values[WORKGROUP];
    const uint32_t per_thread = h->finish.values[PER_THREAD];
    if (per_thread % 2 == 0 || per_thread < 5 || per_thread > 31 || threads < LEAST_FINISHING_THREADS)
        gml_reject(h->c, "FINISH_PER_THREAD must be odd and from 5 to 31, and FINISH_MOST_THREADS at least %d",
                   LEAST_FINISHING_THREADS);
    gml_require_subgroups_of(h->c, threads, h->finish.subgroup_size);
    if (!h->options->always_by_buckets && !h->c->problem.text[0])
        threads = finishing_threads(h, threads, per_thread);
    h->capacity = GML_MAX(1, threads * per_thread);
}

/* ---- The steps ---- */

static void allocate(hybrid *h) {
    gml_case *c = h->c;
    const uint64_t buckets = (uint64_t)h->digits * h->digits;
    const uint32_t most_large = (uint32_t)GML_MIN(buckets, h->sort->count / h->capacity + 1);
    h->table = gml_append_digit_counts(c, &h->sweeps, h->splits_first, most_large);
    h->plan = gml_scratch(c, sizeof(struct gml_sort_plan));
    h->starts = gml_scratch(c, 4ULL * LEADING_PASSES * h->digits);
    h->grids = gml_scratch(c, GML_SORT_GRIDS * GRID_BYTES);
    h->segments = gml_scratch(c, SEGMENT_BYTES * buckets);
    h->tiles = gml_scratch(c, TILE_BYTES * (h->sort->count / low_tile(h) + most_large));
    h->bucket_totals = gml_scratch(c, 4ULL * most_large * (1 + low_passes(h) * h->digits));
}

static void dispatch_by_digit(const hybrid *h, gml_dispatch_desc dispatch) {
    gml_define(h->c, &dispatch, "DIGIT_BITS", h->sweeps.digit_bits);
    dispatch.only_these_macros = true;
    gml_dispatch(h->c, &dispatch);
}

static void append_plan(const hybrid *h) {
    const gml_sort_route *r = &h->sweeps.route;
    const uint32_t count = h->sort->count;
    const uint32_t room = (uint32_t)GML_MIN(16ULL * h->digits, gml_floor_pow2(h->c->device->max_shared_bytes / 12));
    /* Few enough that a key of a small bucket seldom meets two others. */
    const uint32_t samples =
        GML_MIN(room, h->digits * (uint32_t)gml_ceil_div(count / h->capacity + 1, 4ULL * h->digits));
    const double meetings = (double)samples * samples / 2 * h->capacity / count;
    const uint32_t push[] = {count,
                             r->key_bits,
                             r->digit_bits,
                             r->missing_bits,
                             h->capacity,
                             samples,
                             (uint32_t)fmin(meetings + 4 * sqrt(meetings), samples),
                             stays_in_place(h) ? (uint32_t)fmin(meetings / 8, samples) : 0,
                             h->options->always_by_buckets};
    dispatch_by_digit(h, (gml_dispatch_desc){"sort/plan.comp",
                                             {h->sort->keys, h->table, h->plan, h->starts, h->grids},
                                             .groups = {1},
                                             .push = GML_BYTES(push),
                                             .macros = {{"MAX_SAMPLES", room}, {"PASSES", r->passes}}});
}

static void append_split(const hybrid *h) {
    const gml_candidates candidates = {
        "sort/split.comp",
        {"SPLIT_WORKGROUP", "SPLIT_PER_THREAD", "SPLIT_COPIES"},
        {{{256, 40, 4}}, {{512, 12, 4}}, {{256, 20, 4}, .subgroup_size = 16}, {{256, 8, 4}}},
        .bytes = 4ULL * h->sort->count,
        .ignores_axes = !h->options->is_whole_case};
    const gml_candidate shape = gml_fit(h->c, &candidates);
    gml_multiple_of_4(h->c, "SPLIT_PER_THREAD", shape.values[PER_THREAD]);
    gml_require_subgroups_of(h->c, shape.values[WORKGROUP], shape.subgroup_size);
    if (shape.values[WORKGROUP] < h->digits)
        gml_skip(h->c, "SPLIT_WORKGROUP needs a thread for each of the %u digits", h->digits);
    const uint32_t push[] = {h->sort->count, 0};
    const uint64_t tile = GML_MAX(1, (uint64_t)shape.values[WORKGROUP] * shape.values[PER_THREAD]);
    gml_dispatch_desc split = {
        candidates.shader,
        {h->sort->keys, gml_sort_move(&h->sweeps.route, 0, h->table).slots[GML_SORT_TO], h->plan, h->starts},
        .groups = {1 + h->sort->count / tile},
        .push = GML_BYTES(push)};
    gml_define_shape(h->c, &split, &shape);
    dispatch_by_digit(h, split);
}

static void append_sweep(const hybrid *h, uint32_t pass) {
    const bool is_low = pass >= LEADING_PASSES;
    const gml_sort_push push = gml_sort_push_of(&h->sweeps.route, pass);
    gml_dispatch_desc sweep =
        gml_sweep_dispatch(h->c, &h->sweeps, pass, is_low ? h->sweeps.last_shape : h->sweeps.shape, h->table);
    sweep.push = (gml_bytes)GML_BYTES(push);
    sweep.slots[GML_SORT_TABLE + 1] = h->plan;
    gml_define(h->c, &sweep, is_low ? "LOW_PASS" : "LEADING_PASS", 1);
    if (!is_low)
        gml_define(h->c, &sweep, "AFTER_SPLIT", h->splits_first);
    if (is_low) {
        sweep.slots[GML_SORT_TABLE + 2] = h->tiles;
        sweep.slots[GML_SORT_TABLE + 3] = h->bucket_totals;
        sweep.groups[0] = 0;
        sweep.indirect = grid_of(h, GML_SORT_SWEEP_GRID);
    }
    gml_dispatch(h->c, &sweep);
}

static void append_bucket_search(const hybrid *h) {
    const uint32_t widest = h->c->device->max_grid[0];
    const uint64_t most_groups = GML_MAX(h->segments.bytes / SEGMENT_BYTES, h->tiles.bytes / TILE_BYTES);
    const uint32_t push[] = {h->sort->count,
                             key_stride(h),
                             h->capacity,
                             most_bits(h, h->capacity),
                             low_tile(h),
                             1 + low_passes(h) * h->digits,
                             most_groups <= widest ? (uint32_t)most_groups : GML_MIN(FOLDED_ROW, widest)};
    dispatch_by_digit(
        h, (gml_dispatch_desc){"sort/find_buckets.comp",
                               {h->bucketed, h->starts, h->plan, h->grids, h->segments, h->tiles, h->bucket_totals},
                               .groups = {h->digits},
                               .push = GML_BYTES(push)});
}

static void append_bucket_counts(const hybrid *h) {
    const uint32_t push[] = {key_stride(h), low_tile(h), stays_in_place(h)};
    dispatch_by_digit(h, (gml_dispatch_desc){"sort/count_buckets.comp",
                                             {h->bucketed, h->plan, h->tiles, h->bucket_totals, h->table},
                                             .indirect = grid_of(h, GML_SORT_COUNT_GRID),
                                             .push = GML_BYTES(push),
                                             .macros = {{"LOW_PASSES", low_passes(h)}}});
}

static void append_finish(const hybrid *h) {
    const gml_sort_route *r = &h->sweeps.route;
    gml_dispatch_desc finish = gml_sort_move(r, r->passes - 1, h->plan);
    const uint32_t push[] = {h->digits * h->digits};
    finish.shader = "sort/finish.comp";
    finish.push = (gml_bytes)GML_BYTES(push);
    finish.slots[GML_SORT_FROM] = stays_in_place(h) ? (gml_slot){0} : h->bucketed;
    finish.slots[GML_SORT_TABLE + 1] = h->segments;
    finish.indirect = grid_of(h, GML_SORT_FINISH_GRID);
    gml_define(h->c, &finish, "IN_PLACE", stays_in_place(h));
    gml_define(h->c, &finish, "WHOLE_KEYS", r->key_bits == 32);
    gml_define_shape(h->c, &finish, &h->finish);
    gml_define(h->c, &finish, "WORKGROUP", h->capacity / h->finish.values[PER_THREAD]);
    gml_dispatch(h->c, &finish);
}

static bool report_plan(const gml_inspection *inspection) {
    const struct gml_sort_plan *plan = inspection->slots[0];
    const uint32_t *count = inspection->in.args;
    gml_metric(inspection->c, "finished_percent", 100.0 * plan->keys_in_segments / *count);
    gml_metric(inspection->c, "large_buckets", plan->large_buckets);
    gml_metric(inspection->c, "merged_segments", plan->merged_segments);
    return true;
}

/* Uniform keys have the smallest buckets, so theirs at least must fit. */
static bool can_gain(hybrid *h) {
    const bool forced = h->options->always_by_buckets;
    const bool has_enough = h->options->any_count || h->sort->count >= (h->splits_first ? LEAST_KEYS : LEAST_PAIRS);
    if (h->sweeps.route.passes <= LEADING_PASSES || h->c->device->max_storage_buffers < STORAGE_BUFFERS)
        return false;
    if (!forced && (!has_enough || low_passes(h) < LEAST_SAVED_PASSES))
        return false;
    choose_finish(h);
    return bits_in_a_bucket(h) <= most_bits(h, h->capacity) &&
           (forced || room_for(h, bits_in_a_bucket(h)) <= h->capacity);
}

void gml_append_hybrid_sort(gml_case *c, const gml_sort_desc *desc, const gml_hybrid_options *options) {
    if (!gml_can_sweep(c->device)) {
        gml_append_onesweep_sort(c, desc, options->sweep);
        return;
    }
    const gml_sweeps plain = gml_sweeps_plan(c, desc, options->sweep);
    hybrid h = {c, options, desc, plain};
    gml_sort_route *r = &h.sweeps.route;
    if (r->key_bits < 32) { /* so that the leading digits are as wide as can be */
        r->digit_bits = plain.digit_bits;
        r->missing_bits = r->passes * r->digit_bits - r->key_bits;
    }
    h.digits = 1U << h.sweeps.digit_bits;
    h.splits_first = !desc->values.id && h.sweeps.route.key_bits == 32;
    if (!can_gain(&h)) {
        gml_append_sweeps(c, &plain);
        return;
    }
    h.bucketed = gml_sort_move(&h.sweeps.route, LEADING_PASSES, (gml_slot){0}).slots[GML_SORT_FROM];
    begin_stage(&h, "count");
    allocate(&h);
    append_plan(&h);
    begin_stage(&h, "first_pass");
    if (h.splits_first)
        append_split(&h);
    else
        append_sweep(&h, 0);
    begin_stage(&h, "second_pass");
    append_sweep(&h, 1);
    begin_stage(&h, "find_buckets");
    append_bucket_search(&h);
    begin_stage(&h, "finish");
    append_finish(&h);
    begin_stage(&h, "other_passes");
    append_bucket_counts(&h);
    for (uint32_t pass = LEADING_PASSES; pass < h.sweeps.route.passes; pass++)
        append_sweep(&h, pass);
    if (options->is_whole_case)
        gml_inspect(c, &(gml_inspect_desc){report_plan, GML_CHECK_NONE, {h.plan}, GML_BYTES(desc->count)});
}

void gml_append_sort(gml_case *c, const gml_sort_desc *desc) {
    gml_append_hybrid_sort(c, desc, &(gml_hybrid_options){0});
}
