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
#define TABLE_HEAD_BYTES (4ULL * (GML_SORT_TICKET_WORDS + GML_SORT_TOTAL_WORDS))

/* A thread looks after one digit. */
static uint32_t digit_bits_of(uint32_t workgroup) {
    uint32_t bits = 8;
    while (1U << bits > workgroup)
        bits--;
    return bits;
}

static uint32_t counter_bytes(const gml_device *device, uint32_t workgroup) {
    return 4 * (workgroup / device->subgroup_size) << digit_bits_of(workgroup);
}

static bool workgroup_fits(const gml_device *device, uint32_t workgroup) {
    return workgroup <= gml_widest_workgroup(device) &&
           3 * counter_bytes(device, workgroup) <= device->max_shared_bytes &&
           4U * HISTOGRAM_COLUMNS << digit_bits_of(workgroup) <= device->max_shared_bytes;
}

/* Fills in what is left open. The large tiles are the fastest on an H100, where two fit a compute unit; a small
   input needs small ones to occupy the device. */
static gml_sweep_shape complete_shape(const gml_device *device, const gml_sort_desc *sort, gml_sweep_shape shape) {
    bool pairs = sort->values.id != 0;
    if (!shape.workgroup) {
        shape.workgroup = 256;
        while (shape.workgroup > device->subgroup_size && !workgroup_fits(device, shape.workgroup))
            shape.workgroup /= 2;
    }
    const uint32_t large = pairs ? 28 : 36;
    const uint32_t small = sort->count > 1U << 18 ? 16 : 4;
    if (!shape.per_thread)
        shape.per_thread = sort->count > 1U << 21 ? large : small;
    if (!shape.rounds) {
        /* The other shared arrays take less than 2 KiB. */
        uint64_t fixed_bytes = counter_bytes(device, shape.workgroup) + 2 * GML_KIB;
        uint64_t tile_bytes = (pairs ? 8ULL : 4ULL) * shape.workgroup * shape.per_thread;
        shape.rounds = 1;
        while (shape.rounds < shape.per_thread &&
               (shape.per_thread % shape.rounds || fixed_bytes + tile_bytes / shape.rounds > device->max_shared_bytes))
            shape.rounds++;
    }
    return shape;
}

bool gml_can_sweep(const gml_device *device) {
    return gml_can_look_back(device) && device->has[GML_FEATURE_SUBGROUP_SHUFFLE] && device->subgroup_size >= 4;
}

gml_sweeps gml_sweeps_plan(gml_case *c, const gml_sort_desc *sort, gml_sweep_shape shape) {
    const gml_device *device = c->device;
    const gml_sweep_shape usual = complete_shape(device, sort, shape);
    if (usual.per_thread % usual.rounds != 0)
        gml_reject(c, "ROUNDS is %u, but must divide PER_THREAD, which is %u", usual.rounds, usual.per_thread);
    gml_require_whole_subgroups(c, usual.workgroup);
    /* The last pass parts keys from values, which halves its runs, so there a larger tile pays. A smaller one would
       meet posts that the pass before never wrote. */
    const gml_sweep_shape wide = {.workgroup = 512, .per_thread = 35, .silent_period = shape.silent_period};
    bool left_open = !shape.workgroup && !shape.per_thread && !shape.rounds;
    bool widens = left_open && sort->values.id && sort->count >= 1U << 24 && workgroup_fits(device, wide.workgroup);
    const uint32_t digit_bits = digit_bits_of(usual.workgroup);
    return (gml_sweeps){gml_sort_route_plan(c, sort, digit_bits), usual,
                        widens ? complete_shape(device, sort, wide) : usual, digit_bits};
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
    uint32_t workgroup = gml_workgroup_up_to(device, 1024);
    uint64_t resident = gml_compute_units_or(device, ASSUMED_COMPUTE_UNITS) * THREADS_A_UNIT / workgroup;
    uint64_t needed = gml_ceil_div(r->sort->count, (uint64_t)workgroup * HISTOGRAM_KEYS_A_THREAD);
    const uint32_t push[] = {r->sort->count, r->key_bits, r->digit_bits, (uint32_t)((tiles << digit_bits) / 4),
                             first_sweep};
    gml_fill(c, gml_slice(table, 0, TABLE_HEAD_BYTES), 0);
    gml_dispatch(
        c, &(gml_dispatch_desc){
               "sort/histogram.comp",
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
