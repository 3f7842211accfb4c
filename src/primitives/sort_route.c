#include "primitives/sort_route.h"

/* Between passes a key and its value lie side by side, which doubles the length of each run that is written. Only
   a pass that is both first and last would bind five buffers, one more than Vulkan guarantees. */
gml_sort_route gml_sort_route_plan(gml_case *c, const gml_sort_desc *sort, uint32_t max_digit_bits) {
    gml_sort_route r = {sort, sort->key_bits ? sort->key_bits : 32, .item_bytes = sort->values.id ? 8 : 4};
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

gml_sort_push gml_sort_push_of(const gml_sort_route *r, uint32_t pass) {
    uint32_t shift = pass * r->digit_bits;
    uint32_t bits = GML_MIN(r->digit_bits, r->key_bits - shift);
    return (gml_sort_push){r->sort->count, pass, shift, (uint32_t)((1ULL << bits) - 1), pass ? r->item_bytes / 4 : 1};
}

gml_dispatch_desc gml_sort_move(const gml_sort_route *r, uint32_t pass, gml_slot table) {
    const gml_sort_desc *sort = r->sort;
    uint32_t later_passes = r->passes - 1 - pass;
    bool pairs = sort->values.id != 0;
    gml_dispatch_desc move = {
        .slots = {[GML_SORT_FROM] = pass ? r->between[later_passes % 2] : sort->keys,
                  [GML_SORT_TO] = later_passes ? r->between[(later_passes - 1) % 2] : sort->sorted_keys,
                  [GML_SORT_TABLE] = table},
        .macros = {{"PAIRS", pairs}, {"FROM_APART", pairs && !pass}, {"TO_APART", pairs && !later_passes}},
        .only_these_macros = true};
    if (!pass)
        move.slots[GML_SORT_FROM_VALUES] = sort->values;
    if (pairs && !later_passes)
        move.slots[GML_SORT_TO_VALUES] = sort->sorted_values;
    return move;
}
