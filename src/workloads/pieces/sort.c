#include "workloads/pieces/sort.h"

#include "workloads/pieces/scan.h"

/* The bindings and push constants of shaders/sort/items.glsl. */
enum { FROM, FROM_VALUES, TO, TO_VALUES, TABLE };

typedef struct pass_push {
    uint32_t count, pass, shift, mask, key_stride;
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
    return (pass_push){r->sort->count, pass, shift, (1U << bits) - 1, pass ? r->item_bytes / 4 : 1};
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

static void define(gml_dispatch_desc *dispatch, const char *name, int64_t value) {
    gml_macro *macro = dispatch->macros;
    while (macro->name)
        macro++;
    *macro = (gml_macro){name, value};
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
                                             .macros = {{"TILE", tile}, {"DIGIT_BITS", digit_bits}},
                                             .only_these_macros = true});
        gml_append_scan(c, counts, starts, entries);
        scatter.shader = "sort/scatter.comp";
        scatter.groups[0] = tiles;
        scatter.push = (gml_bytes)GML_BYTES(push);
        define(&scatter, "TILE", tile);
        define(&scatter, "DIGIT_BITS", digit_bits);
        gml_dispatch(c, &scatter);
    }
}

void gml_append_sort(gml_case *c, const gml_sort_desc *desc) { gml_append_multi_pass_sort(c, desc, 8); }
