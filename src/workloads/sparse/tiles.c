#include "workloads/sparse/tiles.h"

#include "primitives/primitives.h"
#include "workloads/sparse/blocks.h"
#include "workloads/sparse/tile_arrays.h"

#define SHORTEST_RUN 2 /* of a tile in a block of columns; shorter ones are no better than reading x directly */
#define FEWEST_BLOCKED_ENTRIES 1500000 /* below it, a further pass costs more than it saves */
#define LARGEST_SHORT_TILE 2048

enum { X, Y, COLUMNS, VALUES, ROW_BOUNDS, TILES, CARRIES, OFFSETS };

/* The dispatch has its slots but for the tiles and the carries. */
static uint64_t multiply_tiles(gml_case *c, const gml_csr *csr, gml_sparse_tiling t, gml_dispatch_desc *dispatch) {
    const uint32_t tile_count = gml_sparse_tile_count(csr, t);
    const uint32_t push[] = {csr->pattern.rows, tile_count, (uint32_t)csr->entries};
    gml_slot *slots = dispatch->slots;
    slots[TILES] = gml_input(c, gml_sparse_tiles(c, csr, t));
    slots[CARRIES] = gml_scratch(c, 4ULL * tile_count);
    dispatch->groups[0] = tile_count;
    dispatch->push = (gml_bytes)GML_BYTES(push);
    gml_dispatch(c, dispatch);
    dispatch->push = (gml_bytes){0};
    gml_dispatch(c, &(gml_dispatch_desc){"sparse/add_carries.comp",
                                         {[Y] = slots[Y], [TILES] = slots[TILES], slots[CARRIES]},
                                         .threads = {tile_count},
                                         .push = GML_BYTES(push),
                                         .only_these_macros = true});
    return slots[COLUMNS].bytes + slots[VALUES].bytes + slots[ROW_BOUNDS].bytes + slots[TILES].bytes +
           slots[OFFSETS].bytes;
}

uint64_t gml_multiply_balanced(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y) {
    const gml_sparse_tiling t = {gml_workgroup_or(c, gml_device_default_workgroup(c->device), 1),
                                 gml_vector_words(c, 4)};
    gml_dispatch_desc dispatch = {
        .slots = {x, y, gml_input(c, csr->columns), gml_input(c, csr->values), gml_input(c, csr->starts)},
        .macros = {{"WORKGROUP", t.threads}, {"PER_THREAD", t.per_thread}}};
    return multiply_tiles(c, csr, t, &dispatch);
}

/* Large tiles give long runs. Without blocks, a thread that ends many rows would scatter its stores. */
static gml_candidate fit_tile(gml_case *c, const gml_csr *csr, bool by_blocks) {
    const uint32_t per_thread = csr->pattern.mean_row < 12 ? 8 : 16;
    const uint32_t threads = csr->entries < 16ULL * FEWEST_BLOCKED_ENTRIES ? 256 : 512;
    const gml_candidates blocked = {
        NULL, {"WORKGROUP", "PER_THREAD"}, {{{threads, 16}}, {{256, 16}}, {{512, 8}}, {{128, 16}, 8}, {{128, 8}}}};
    const gml_candidates direct = {NULL, {"WORKGROUP", "PER_THREAD"}, {{{128, per_thread}}, {{128, 8}}, {{128, 8}, 8}}};
    gml_candidate shape = gml_fit(c, by_blocks ? &blocked : &direct);
    gml_power_of_two(c, "WORKGROUP", shape.values[0]);
    if ((shape.values[1] != 8 && shape.values[1] != 16) || shape.values[0] > 1024) {
        gml_reject(c, "PER_THREAD must be 8 or 16, and WORKGROUP at most 1024");
        shape.values[0] = shape.values[1] = 8;
    }
    return shape;
}

/* A tile has at most as many rows as entries, and each row's span starts at most one column after the last one's. */
static bool has_short_columns(const gml_csr *csr, uint32_t tile_entries) {
    return (uint64_t)gml_sparse_span(csr->pattern) + tile_entries <= UINT16_MAX;
}

static bool gains_from_blocks(const gml_device *device, const gml_csr *csr) {
    const uint32_t tile_entries = 16 * gml_workgroup_up_to(device, 512);
    return csr->entries >= FEWEST_BLOCKED_ENTRIES && !has_short_columns(csr, LARGEST_SHORT_TILE) &&
           gml_column_blocks(device, csr) * SHORTEST_RUN <= tile_entries;
}

uint64_t gml_multiply_sparse_tuned(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y) {
    const bool by_blocks = gml_param_or(c, "by_blocks", gains_from_blocks(c->device, csr), 0, 1);
    const gml_candidate shape = fit_tile(c, csr, by_blocks);
    gml_sparse_tiling t = {shape.values[0], shape.values[1]};
    t.short_columns = !by_blocks && has_short_columns(csr, gml_sparse_tile_entries(t));
    gml_dispatch_desc dispatch = {.slots = {x, y, [VALUES] = gml_input(c, gml_interleaved_values(c, csr, t)),
                                            gml_input(c, gml_row_ends(c, csr, t))},
                                  .macros = {{"SHORT_COLUMNS", t.short_columns},
                                             {"BLOCKS", by_blocks ? gml_column_blocks(c->device, csr) : 0},
                                             {"PLACE_BITS", GML_PLACE_BITS}}};
    gml_define_shape(c, &dispatch, &shape);
    if (!by_blocks) {
        dispatch.slots[COLUMNS] = gml_input(c, gml_interleaved_columns(c, csr, t));
        return multiply_tiles(c, csr, t, &dispatch);
    }
    gml_stage(c, "spread x");
    const gml_runs runs = gml_spread_x(c, csr, t, x);
    gml_stage(c, "multiply");
    dispatch.slots[X] = runs.copies;
    dispatch.slots[COLUMNS] = runs.places;
    dispatch.slots[OFFSETS] = runs.offsets;
    return runs.stored_bytes + multiply_tiles(c, csr, t, &dispatch);
}
