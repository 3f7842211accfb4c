#include "primitives/sort.h"

#include "primitives/macros.h"
#include "primitives/scan.h"
#include "primitives/shapes.h"

#include "../../shaders/sort/sweep.h"

/* The bindings and push constants of shaders/sort/items.glsl. */
enum { FROM, FROM_VALUES, TO, TO_VALUES, TABLE };

typedef struct pass_push {
    uint32_t count, pass, shift, mask, key_stride, zero;
} pass_push;

/* Where the items lie before and after each pass. */
typedef struct route {
    const gml_sort_desc *sort;
    uint32_t key_bits, digit_bits, passes, item_bytes;
    gml_slot between[2];
} route;

/* Between passes a key and its value lie side by side, which doubles the length of each run that is written. Only
   a pass that is both first and last would bind five buffers, one more than Vulkan guarantees. */
static route plan_route(gml_case *c, const gml_sort_desc *sort, uint32_t max_digit_bits) {
    route r = {sort, sort->key_bits ? sort->key_bits : 32, .item_bytes = sort->values.id ? 8 : 4};
    if (r.key_bits > 32 || sort->count >= 1U << 30)
        gml_skip(c, "the sort takes fewer than 2^30 keys, of at most 32 bits");
    uint32_t min_passes = sort->values.id && c->device->max_storage_buffers < 5 ? 2 : 1;
    r.passes = GML_MAX(min_passes, (uint32_t)gml_ceil_div(r.key_bits, max_digit_bits));
    r.digit_bits = (uint32_t)gml_ceil_div(r.key_bits, r.passes);
    uint64_t bytes = (uint64_t)r.item_bytes * sort->count;
    if (r.passes > 1)
        r.between[0] = gml_scratch(c, bytes);
    if (r.passes > 2)
        r.between[1] = sort->values.id ? gml_scratch(c, bytes) : sort->sorted_keys;
    return r;
}

static pass_push push_of(const route *r, uint32_t pass) {
    uint32_t shift = pass * r->digit_bits;
    uint32_t bits = GML_MIN(r->digit_bits, r->key_bits - shift);
    return (pass_push){r->sort->count, pass, shift, (uint32_t)((1ULL << bits) - 1), pass ? r->item_bytes / 4 : 1};
}

/* The dispatch that moves the items in one pass, still without its shader. */
static gml_dispatch_desc move_items(const route *r, uint32_t pass, gml_slot table) {
    const gml_sort_desc *sort = r->sort;
    uint32_t later_passes = r->passes - 1 - pass;
    bool pairs = sort->values.id != 0;
    gml_dispatch_desc move = {
        .slots = {[FROM] = pass ? r->between[later_passes % 2] : sort->keys,
                  [TO] = later_passes ? r->between[(later_passes - 1) % 2] : sort->sorted_keys,
                  [TABLE] = table},
        .macros = {{"PAIRS", pairs}, {"FROM_APART", pairs && !pass}, {"TO_APART", pairs && !later_passes}},
        .only_these_macros = true};
    if (!pass)
        move.slots[FROM_VALUES] = sort->values;
    if (pairs && !later_passes)
        move.slots[TO_VALUES] = sort->sorted_values;
    return move;
}

void gml_append_multi_pass_sort(gml_case *c, const gml_sort_desc *desc, uint32_t digit_bits) {
    const route r = plan_route(c, desc, digit_bits);
    const uint32_t tile = 8 * gml_device_default_workgroup(c->device);
    const uint32_t tiles = (uint32_t)gml_ceil_div(desc->count, tile);
    const uint32_t entries = tiles << digit_bits;
    gml_slot counts = gml_scratch(c, 4ULL * entries);
    gml_slot starts = gml_scratch(c, 4ULL * entries);
    for (uint32_t pass = 0; pass < r.passes; pass++) {
        const pass_push push = push_of(&r, pass);
        gml_dispatch_desc scatter = move_items(&r, pass, starts);
        gml_dispatch(c, &(gml_dispatch_desc){"sort/count.comp",
                                             {scatter.slots[FROM], counts},
                                             .groups = {tiles},
                                             .push = GML_BYTES(push),
                                             .macros = {{"TILE", tile}},
                                             .only_these_macros = true});
        gml_append_scan(c, counts, starts, tiles * (push.mask + 1));
        scatter.shader = "sort/scatter.comp";
        scatter.groups[0] = tiles;
        scatter.push = (gml_bytes)GML_BYTES(push);
        gml_define(c, &scatter, "TILE", tile);
        gml_dispatch(c, &scatter);
    }
}

/* ---- One sweep a digit ---- */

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

static uint32_t tiles_of(const gml_sort_desc *sort, gml_sweep_shape shape) {
    return (uint32_t)gml_ceil_div(sort->count, (uint64_t)shape.workgroup * shape.per_thread);
}

static void append_histogram(gml_case *c, const route *r, uint32_t digit_bits, gml_slot table) {
    const gml_device *device = c->device;
    uint32_t workgroup = gml_workgroup_up_to(device, 1024);
    uint64_t resident = gml_compute_units_or(device, ASSUMED_COMPUTE_UNITS) * THREADS_A_UNIT / workgroup;
    uint64_t needed = gml_ceil_div(r->sort->count, (uint64_t)workgroup * HISTOGRAM_KEYS_A_THREAD);
    const uint32_t push[] = {r->sort->count, r->key_bits, r->digit_bits,
                             (uint32_t)((table.bytes - TABLE_HEAD_BYTES) / 16)};
    gml_fill(c, gml_slice(table, 0, TABLE_HEAD_BYTES), 0);
    gml_dispatch(
        c, &(gml_dispatch_desc){
               "sort/histogram.comp",
               {r->sort->keys, table},
               .groups = {GML_MIN(resident, needed)},
               .push = GML_BYTES(push),
               .macros = {{"WORKGROUP", workgroup}, {"DIGIT_BITS", digit_bits}, {"PASSES", digit_bits == 8 ? 4 : 8}},
               .only_these_macros = true});
}

static void append_sweeps(gml_case *c, const gml_sort_desc *sort, gml_sweep_shape shape, gml_sweep_shape last_shape) {
    const uint32_t digit_bits = digit_bits_of(shape.workgroup);
    const route r = plan_route(c, sort, digit_bits);
    gml_slot table = gml_scratch(c, TABLE_HEAD_BYTES + (4ULL * tiles_of(sort, shape) << digit_bits));
    append_histogram(c, &r, digit_bits, table);
    for (uint32_t pass = 0; pass < r.passes; pass++) {
        const gml_sweep_shape used = pass + 1 == r.passes ? last_shape : shape;
        const pass_push push = push_of(&r, pass);
        gml_dispatch_desc sweep = move_items(&r, pass, table);
        sweep.shader = "sort/sweep.comp";
        sweep.groups[0] = tiles_of(sort, used);
        sweep.push = (gml_bytes)GML_BYTES(push);
        gml_define(c, &sweep, "DIGIT_BITS", digit_bits);
        gml_define(c, &sweep, "WORKGROUP", used.workgroup);
        gml_define(c, &sweep, "PER_THREAD", used.per_thread);
        gml_define(c, &sweep, "ROUNDS", used.rounds);
        gml_define(c, &sweep, "SILENT_PERIOD", used.silent_period);
        gml_dispatch(c, &sweep);
    }
}

void gml_append_shaped_sort(gml_case *c, const gml_sort_desc *desc, gml_sweep_shape shape) {
    const gml_device *device = c->device;
    if (!gml_can_look_back(device) || !device->has[GML_FEATURE_SUBGROUP_SHUFFLE] || device->subgroup_size < 4) {
        gml_append_multi_pass_sort(c, desc, 8);
        return;
    }
    const gml_sweep_shape usual = complete_shape(device, desc, shape);
    if (usual.per_thread % usual.rounds != 0)
        gml_reject(c, "ROUNDS is %u, but must divide PER_THREAD, which is %u", usual.rounds, usual.per_thread);
    gml_require_whole_subgroups(c, usual.workgroup);
    /* The last pass parts keys from values, which halves its runs, so there a larger tile pays. A smaller one would
       meet posts that the pass before never wrote. */
    const gml_sweep_shape wide = {.workgroup = 512, .per_thread = 35, .silent_period = shape.silent_period};
    bool left_open = !shape.workgroup && !shape.per_thread && !shape.rounds;
    bool widens = left_open && desc->values.id && desc->count >= 1U << 24 && workgroup_fits(device, wide.workgroup);
    append_sweeps(c, desc, usual, widens ? complete_shape(device, desc, wide) : usual);
}

void gml_append_sort(gml_case *c, const gml_sort_desc *desc) { gml_append_shaped_sort(c, desc, (gml_sweep_shape){0}); }
