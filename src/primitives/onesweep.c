/* The sort that makes one sweep a digit. */
#include "primitives/onesweep.h"

#include "primitives/look_back.h"
#include "primitives/macros.h"
#include "primitives/shapes.h"

#include "../../shaders/sort/sweep.h"

#define ASSUMED_COMPUTE_UNITS 128
#define THREADS_A_UNIT 2048ULL
#define HISTOGRAM_COLUMNS 32
#define HISTOGRAM_KEYS_A_THREAD 16
#define MODEST_PAIRS_A_THREAD 10 /* two such tiles fit 64 KiB of shared memory */
#define TABLE_HEAD_BYTES (4ULL * (GML_SORT_TICKET_WORDS + GML_SORT_TOTAL_WORDS))

/* A thread looks after one digit. */
static uint32_t digit_bits_of(uint32_t workgroup) {
    uint32_t bits = 8;
    while (1U << bits > workgroup)
        bits--;
    return bits;
}

static uint32_t counter_bytes(gml_sweep_shape shape) {
    return 4 * (shape.workgroup / shape.subgroup_size) << digit_bits_of(shape.workgroup);
}

static bool workgroup_fits(const gml_device *device, gml_sweep_shape shape) {
    return shape.workgroup <= gml_widest_workgroup(device) && 3 * counter_bytes(shape) <= device->max_shared_bytes &&
           4U * HISTOGRAM_COLUMNS << digit_bits_of(shape.workgroup) <= device->max_shared_bytes;
}

/* Fills in what is left open. The large tiles are the fastest on an H100, where two fit a compute unit; a small
   input needs small ones to occupy the device. */
static gml_sweep_shape complete_shape(const gml_device *device, const gml_sort_desc *sort, gml_sweep_shape shape) {
    bool pairs = sort->values.id != 0;
    if (!shape.subgroup_size)
        shape.subgroup_size = device->subgroup_size;
    if (!shape.workgroup) {
        shape.workgroup = 256;
        while (shape.workgroup > shape.subgroup_size && !workgroup_fits(device, shape))
            shape.workgroup /= 2;
    }
    const uint32_t large = pairs ? 28 : 36;
    const uint32_t small = sort->count > 1U << 18 ? 16 : 4;
    if (!shape.per_thread)
        shape.per_thread = sort->count > 1U << 21 ? large : small;
    if (!shape.rounds) {
        /* The other shared arrays take less than 2 KiB. */
        uint64_t fixed_bytes = counter_bytes(shape) + 2 * GML_KIB;
        uint64_t tile_bytes = (pairs ? 8ULL : 4ULL) * shape.workgroup * shape.per_thread;
        shape.rounds = 1;
        while (shape.rounds < shape.per_thread &&
               (shape.per_thread % shape.rounds || fixed_bytes + tile_bytes / shape.rounds > device->max_shared_bytes))
            shape.rounds++;
    }
    return shape;
}

/* The last pass parts keys from values, which halves its runs, so on an H100 a larger tile pays there. A smaller one
   would meet posts that the pass before never wrote. */
static gml_sweep_shape wide_shape(const gml_device *device, const gml_sort_desc *sort) {
    return complete_shape(device, sort, (gml_sweep_shape){.workgroup = 512, .per_thread = 35});
}

/* The H100's tile would take all of the registers and shared memory of other makers' GPUs, so there it comes last. */
static gml_candidate fit_shape(gml_case *c, const gml_sort_desc *sort) {
    static const gml_sweep_shape others[] = {{.per_thread = 16, .subgroup_size = 32},
                                             {.per_thread = 16},
                                             {.per_thread = 12, .subgroup_size = 16},
                                             {.per_thread = 8},
                                             {.per_thread = 4, .subgroup_size = 16},
                                             {.per_thread = 16, .subgroup_size = 8},
                                             {.per_thread = 4}};
    const gml_device *device = c->device;
    const gml_sweep_shape usual = complete_shape(device, sort, (gml_sweep_shape){0});
    const bool is_nvidia = device->vendor_id == GML_VENDOR_NVIDIA;
    const bool widens =
        is_nvidia && sort->values.id && sort->count >= 1U << 24 && workgroup_fits(device, wide_shape(device, sort));
    gml_candidates candidates = {"sort/sweep.comp",
                                 {"WORKGROUP", "PER_THREAD", "ROUNDS", "WIDE_LAST_PASS"},
                                 .bytes = (sort->values.id ? 16ULL : 8ULL) * sort->count,
                                 .ignores_axes = true};
    candidates.shapes[is_nvidia ? 0 : GML_COUNT(others)] =
        (gml_candidate){{usual.workgroup, usual.per_thread, usual.rounds, widens}};
    for (size_t i = 0; i < GML_COUNT(others); i++) {
        gml_sweep_shape shape = others[i];
        shape.per_thread =
            GML_MIN(shape.per_thread, GML_MIN(usual.per_thread, sort->values.id ? MODEST_PAIRS_A_THREAD : UINT32_MAX));
        shape = complete_shape(device, sort, shape);
        candidates.shapes[is_nvidia + i] =
            (gml_candidate){{shape.workgroup, shape.per_thread, shape.rounds}, shape.subgroup_size};
    }
    return gml_fit(c, &candidates);
}

bool gml_can_sweep(const gml_device *device) {
    return gml_can_look_back(device) && device->has[GML_FEATURE_SUBGROUP_SHUFFLE] && device->subgroup_size >= 4;
}

gml_sweeps gml_sweeps_plan(gml_case *c, const gml_sort_desc *sort, gml_sweep_shape shape) {
    gml_candidate fit = {0};
    if (!shape.workgroup && !shape.per_thread && !shape.rounds && !shape.subgroup_size) {
        fit = fit_shape(c, sort);
        shape = (gml_sweep_shape){fit.values[0], fit.values[1], fit.values[2], shape.silent_period, fit.subgroup_size};
    }
    shape = complete_shape(c->device, sort, shape);
    if (shape.per_thread % shape.rounds != 0)
        gml_reject(c, "ROUNDS is %u, but must divide PER_THREAD, which is %u", shape.rounds, shape.per_thread);
    gml_require_subgroups_of(c, shape.workgroup, shape.subgroup_size);
    gml_sweep_shape last_shape = fit.values[3] ? wide_shape(c->device, sort) : shape;
    last_shape.silent_period = shape.silent_period;
    const uint32_t digit_bits = digit_bits_of(shape.workgroup);
    return (gml_sweeps){gml_sort_route_plan(c, sort, digit_bits), shape, last_shape, digit_bits};
}

uint32_t gml_sweep_tiles(const gml_sort_desc *sort, gml_sweep_shape shape) {
    return (uint32_t)gml_ceil_div(sort->count, (uint64_t)shape.workgroup * shape.per_thread);
}

gml_slot gml_append_digit_counts(gml_case *c, const gml_sweeps *sweeps, uint32_t first_sweep, uint32_t extra_tiles) {
    const gml_device *device = c->device;
    const gml_sort_route *r = &sweeps->route;
    const uint32_t digit_bits = sweeps->digit_bits;
    const uint64_t tiles = gml_sweep_tiles(r->sort, sweeps->shape);
    const gml_slot table = gml_scratch(c, TABLE_HEAD_BYTES + (4 * (tiles + extra_tiles) << digit_bits));
    /* Adreno leaves a workgroup of 1024 too few registers. */
    const uint32_t widest = gml_workgroup_up_to(device, 1024);
    const gml_candidates counters = {
        "sort/histogram.comp", {"WORKGROUP"}, {{{widest}}, {{widest / 2}}}, .ignores_axes = true};
    const uint32_t workgroup = gml_fit(c, &counters).values[0];
    uint64_t resident = gml_compute_units_or(device, ASSUMED_COMPUTE_UNITS) * THREADS_A_UNIT / workgroup;
    uint64_t needed = gml_ceil_div(r->sort->count, (uint64_t)workgroup * HISTOGRAM_KEYS_A_THREAD);
    const uint32_t push[] = {
        r->sort->count, r->key_bits, r->digit_bits, r->missing_bits, (uint32_t)((tiles << digit_bits) / 4),
        first_sweep};
    gml_fill(c, gml_slice(table, 0, TABLE_HEAD_BYTES), 0);
    gml_dispatch(
        c, &(gml_dispatch_desc){
               counters.shader,
               {r->sort->keys, table},
               .groups = {GML_MIN(resident, needed)},
               .push = GML_BYTES(push),
               .macros = {{"WORKGROUP", workgroup}, {"DIGIT_BITS", digit_bits}, {"PASSES", digit_bits == 8 ? 4 : 8}},
               .only_these_macros = true});
    return table;
}

gml_dispatch_desc gml_sweep_dispatch(gml_case *c, const gml_sweeps *sweeps, uint32_t pass, gml_sweep_shape shape,
                                     gml_slot table) {
    gml_dispatch_desc sweep = gml_sort_move(&sweeps->route, pass, table);
    sweep.shader = "sort/sweep.comp";
    sweep.groups[0] = gml_sweep_tiles(sweeps->route.sort, shape);
    gml_define(c, &sweep, "DIGIT_BITS", sweeps->digit_bits);
    gml_define(c, &sweep, "WORKGROUP", shape.workgroup);
    gml_define(c, &sweep, "PER_THREAD", shape.per_thread);
    gml_define(c, &sweep, "ROUNDS", shape.rounds);
    gml_define(c, &sweep, "SILENT_PERIOD", shape.silent_period);
    gml_pin_subgroups(c, &sweep, shape.subgroup_size);
    return sweep;
}

void gml_append_sweeps(gml_case *c, const gml_sweeps *sweeps) {
    const gml_slot table = gml_append_digit_counts(c, sweeps, 0, 0);
    for (uint32_t pass = 0; pass < sweeps->route.passes; pass++) {
        const gml_sweep_shape shape = pass + 1 == sweeps->route.passes ? sweeps->last_shape : sweeps->shape;
        const gml_sort_push push = gml_sort_push_of(&sweeps->route, pass);
        gml_dispatch_desc sweep = gml_sweep_dispatch(c, sweeps, pass, shape, table);
        sweep.push = (gml_bytes)GML_BYTES(push);
        gml_dispatch(c, &sweep);
    }
}

void gml_append_onesweep_sort(gml_case *c, const gml_sort_desc *desc, gml_sweep_shape shape) {
    if (!gml_can_sweep(c->device)) {
        gml_fall_back(c, "multi-pass sort");
        gml_append_multi_pass_sort(c, desc, 8);
        return;
    }
    const gml_sweeps sweeps = gml_sweeps_plan(c, desc, shape);
    gml_append_sweeps(c, &sweeps);
}
