/* One thread a word, split over `dispatches` launches that are direct or indirect, with or without barriers between
   them. The threads of a `write` store their word; those of a `no_op` do nothing. */
#include "workloads/workloads.h"

#define SLICE_WORDS 64 /* a bound slice starts at a multiple of 256 bytes */

typedef struct split {
    uint32_t count, parts, workgroup;
} split;

static uint32_t part_start(split s, size_t part) {
    return (uint32_t)GML_MIN(s.count, gml_ceil_div(s.count, SLICE_WORDS) * part / s.parts * SLICE_WORDS);
}

static uint32_t part_threads(split s, size_t part) { return part_start(s, part + 1) - part_start(s, part); }

typedef struct grid {
    uint32_t x, y, z;
} grid;

/* The engine cannot fold a grid that it reads from a buffer, so both kinds of launch are folded here. */
static grid part_grid(split s, size_t part) {
    const uint32_t guaranteed_width = 65535;
    uint64_t groups = gml_ceil_div(part_threads(s, part), s.workgroup);
    uint64_t rows = gml_ceil_div(groups, guaranteed_width);
    return (grid){(uint32_t)gml_ceil_div(groups, rows), (uint32_t)rows, 1};
}

static void make_grids(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((grid *)out)[i] = part_grid(*(const split *)in->args, first + i);
}

void gml_workload_dispatches(gml_case *c) {
    const split s = {gml_count(c, 4), gml_param_in(c, "dispatches", 1, 1024),
                     gml_param_or(c, "WORKGROUP", gml_device_default_workgroup(c->device), 1, 4096)};
    bool writes = GML_CHOICE(c, "operation", "no_op", "write");
    bool indirect = GML_CHOICE(c, "launch", "direct", "indirect");
    bool barriers = GML_CHOICE(c, "order", "no_barriers", "barriers");
    if (gml_ceil_div(s.count, SLICE_WORDS) < s.parts) {
        gml_skip(c, "the size holds no %u slices of %d words", s.parts, SLICE_WORDS);
        return;
    }
    uint32_t seed = gml_seed(c, 0);
    gml_slot grids = {0};
    gml_slot out = {0};
    if (indirect)
        grids = gml_input(
            c, gml_recipe(c, &(gml_array_desc){s.parts, .width = 3, .make = make_grids, .args = GML_BYTES(s)}));
    if (writes)
        out = gml_output(c, gml_random(c, seed, s.count, GML_RANDOM_BITS));
    for (uint32_t part = 0; part < s.parts; part++) {
        const uint32_t push[] = {part_threads(s, part), part_start(s, part), seed};
        gml_dispatch_desc dispatch = {.order.after = {barriers ? 0 : GML_AFTER_NOTHING}};
        if (writes) {
            dispatch.slots[0] = gml_slice(out, 4ULL * part_start(s, part), 4ULL * part_threads(s, part));
            dispatch.push = (gml_bytes)GML_BYTES(push);
        }
        if (indirect) {
            dispatch.indirect = gml_slice(grids, part * sizeof(grid), sizeof(grid));
        } else {
            dispatch.groups[0] = part_grid(s, part).x;
            dispatch.groups[1] = part_grid(s, part).y;
        }
        gml_dispatch(c, &dispatch);
    }
    gml_work(c, &(gml_work_desc){.bytes = writes ? 4ULL * s.count : 0,
                                 .items = s.count,
                                 .ceiling = writes ? GML_CEILING_WRITE : GML_CEILING_NONE});
}
