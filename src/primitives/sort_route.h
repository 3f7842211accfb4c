/* What the sorts share: the digits of each pass, and the buffers between passes. */
#pragma once

#include "primitives/sort.h"

/* The bindings and push constants of shaders/sort/items.glsl and pass.glsl. */
enum { GML_SORT_FROM, GML_SORT_FROM_VALUES, GML_SORT_TO, GML_SORT_TO_VALUES, GML_SORT_TABLE };

typedef struct gml_sort_push {
    uint32_t count, pass, shift, mask, key_stride, zero;
} gml_sort_push;

/* Where the items lie before and after each pass. */
typedef struct gml_sort_route {
    const gml_sort_desc *sort;
    uint32_t key_bits, digit_bits, passes, item_bytes;
    uint32_t missing_bits; /* of the lowest digit; only for passes that the device plans */
    gml_slot between[2];
} gml_sort_route;

gml_sort_route gml_sort_route_plan(gml_case *c, const gml_sort_desc *sort, uint32_t max_digit_bits);
gml_sort_push gml_sort_push_of(const gml_sort_route *r, uint32_t pass);
/* The dispatch that moves the items in one pass, still without its shader. */
gml_dispatch_desc gml_sort_move(const gml_sort_route *r, uint32_t pass, gml_slot table);
