/* A matrix of `rows` x `columns` `weights` (f16, q8 or q4) times a vector of `activations` (f32, or i8 for those that
   the device first rounds to 8 bits). `layout` says how the weights lie. */
#include "workloads/matvec/data.h"
#include "workloads/pieces/shuffles.h"
#include "workloads/workloads.h"

#include <math.h>

#define MAX_SIDE (1U << 20)
#define MAX_WEIGHTS (1ULL << 32)
#define PLAIN_WORKGROUP 128
#define ASSUMED_COMPUTE_UNITS 32 /* where the driver does not tell */
#define TEAM_LANES 8
#define QUANTISED_BLOCK_BYTES 36
#define TOLERANCE 1e-3 /* a block of a row adds about 0.2 */

typedef enum layout { INLINE_SCALES, SCALES_APART, ROWS_INTERLEAVED, TILES } layout;

typedef struct product {
    gml_weights w;
    uint32_t bits;
    bool integer_activations;
    gml_slot x, y;
} product;

static uint64_t weight_bytes(const product *p) {
    return (uint64_t)p->w.rows * gml_row_blocks(p->w) * (4 * p->bits + (p->bits < 16 ? 2 : 0));
}

static gml_dispatch_desc dispatch_over_tiles(gml_case *c, const product *p, uint32_t tile_rows, bool inline_scales) {
    gml_dispatch_desc dispatch = {.slots = {[2] = p->x, [3] = p->y},
                                  .groups = {gml_ceil_div(p->w.rows, tile_rows)},
                                  .macros = {{"BITS", p->bits}, {"INTEGER_ACTIVATIONS", p->integer_activations}}};
    if (p->bits < 16 && inline_scales) {
        dispatch.slots[0] = gml_input(c, gml_weights_inline(c, p->w, p->bits));
        return dispatch;
    }
    dispatch.slots[0] = gml_input(c, gml_weight_words(c, p->w, p->bits, tile_rows));
    if (p->bits < 16)
        dispatch.slots[1] = gml_input(c, gml_weight_scales(c, p->w, p->bits, tile_rows));
    return dispatch;
}

static void append_plain(gml_case *c, const product *p, layout order) {
    const uint32_t blocks = gml_row_blocks(p->w), push[] = {p->w.rows, blocks};
    gml_dispatch_desc dispatch = dispatch_over_tiles(c, p, order == ROWS_INTERLEAVED ? 4 : 1, order == INLINE_SCALES);
    if (p->integer_activations) {
        dispatch.slots[2] = gml_scratch(c, (uint64_t)blocks * QUANTISED_BLOCK_BYTES);
        gml_dispatch(c, &(gml_dispatch_desc){"matvec/quantise.comp",
                                             {p->x, dispatch.slots[2]},
                                             .threads = {blocks},
                                             .push = GML_BYTES(blocks),
                                             .macros = {{"WORKGROUP", 32}, {"BITS", 8}, {"INTEGER_ACTIVATIONS", 0}}});
    }
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_define(c, &dispatch, "WORKGROUP", gml_power_of_two(c, "WORKGROUP", gml_workgroup_or(c, PLAIN_WORKGROUP, 4)));
    gml_dispatch(c, &dispatch);
}

enum { WORKGROUP, TILE_ROWS, TEAMS, DIGITS, PREFETCH };

/* What was fastest on an H200, by the rows that fall to a compute unit. It should hold about 1024 threads. */
static gml_candidate fastest_shape(const gml_device *device, const product *p) {
    const uint64_t share = gml_ceil_div(p->w.rows, gml_compute_units_or(device, ASSUMED_COMPUTE_UNITS));
    const bool digits = p->bits == 4 && !p->integer_activations && device->has[GML_FEATURE_INTEGER_DOT];
    if (share <= 8)
        return (gml_candidate){{512, 8}};
    if (share <= 32 && digits)
        return (gml_candidate){{1024, 32, 1, digits}};
    if (share <= 64)
        return (gml_candidate){{512, 32, 1, digits, p->bits == 4 && share <= 32}};
    if (share > 160 && gml_row_blocks(p->w) < 128) /* more threads would have too few blocks each */
        return (gml_candidate){{128, 64, 1, digits}};
    if (share > 96 && p->bits == 4)
        return (gml_candidate){{512, 64, 1, digits}};
    return (gml_candidate){{256, 32, 1, digits}};
}

static void append_tuned(gml_case *c, const product *p) {
    const gml_candidate fastest = fastest_shape(c->device, p);
    const uint32_t tile = fastest.values[TILE_ROWS];
    gml_candidate shape = gml_fit(
        c, &(gml_candidates){NULL,
                             {"WORKGROUP", "TILE_ROWS", "TEAMS", "DIGITS", "PREFETCH"},
                             {fastest, {{256, tile, 1, fastest.values[DIGITS]}, .subgroup_size = 8}, {{128, tile}}},
                             .bytes = weight_bytes(p)});
    const uint32_t workgroup = shape.values[WORKGROUP];
    const uint32_t tile_rows = gml_multiple_of_4(c, "TILE_ROWS", shape.values[TILE_ROWS]);
    if (tile_rows < 4 || workgroup % tile_rows != 0) {
        gml_reject(c, "TILE_ROWS is %u, but must be at least 4 and divide the WORKGROUP of %u", tile_rows, workgroup);
        return;
    }
    shape.values[TEAMS] = shape.values[TEAMS] && tile_rows % (4 * TEAM_LANES) == 0 &&
                          shape.subgroup_size >= TEAM_LANES && gml_can_shuffle(c, shape.subgroup_size, workgroup);
    shape.values[DIGITS] = shape.values[DIGITS] && shape.values[TEAMS] && p->bits == 4 && !p->integer_activations;
    const uint32_t push[] = {p->w.rows, gml_row_blocks(p->w), 0}; /* a zero that the compiler cannot see */
    gml_dispatch_desc dispatch = dispatch_over_tiles(c, p, tile_rows, false);
    dispatch.push = (gml_bytes)GML_BYTES(push);
    gml_define_shape(c, &dispatch, &shape);
    gml_dispatch(c, &dispatch);
}

/* The length of the difference from the product with float activations, over that product's length. */
static bool report_error(const gml_inspection *inspection) {
    const float *got = inspection->slots[0], *exact = inspection->in.from[0];
    double squared_error = 0, squared_length = 0;
    for (size_t i = 0; i < inspection->in.from_count[0]; i++) {
        squared_error += pow((double)got[i] - exact[i], 2);
        squared_length += pow(exact[i], 2);
    }
    if (squared_length > 0)
        gml_metric(inspection->c, "error_percent", 100 * sqrt(squared_error / squared_length));
    return true;
}

void gml_workload_matvec(gml_case *c) {
    product p = {{gml_param_in(c, "rows", 1, MAX_SIDE), gml_param_in(c, "columns", 1, MAX_SIDE), gml_seed(c, 0)},
                 16U >> GML_CHOICE(c, "weights", "f16", "q8", "q4"),
                 GML_CHOICE(c, "activations", "f32", "i8")};
    const layout order = GML_CHOICE(c, "layout", "inline_scales", "scales_apart", "rows_interleaved", "tiles");
    const uint64_t count = (uint64_t)p.w.rows * p.w.columns;
    if (count > MAX_WEIGHTS)
        gml_reject(c, "a matrix of %u x %u is past the limit of 2^32 weights", p.w.rows, p.w.columns);
    if (p.integer_activations && p.bits == 16)
        gml_reject(c, "i8 activations need q8 or q4 weights");
    if (weight_bytes(&p) > c->point->size_bytes)
        gml_skip(c, "these %u x %u weights need a --size of %llu bytes", p.w.rows, p.w.columns,
                 (unsigned long long)weight_bytes(&p));
    if (p.integer_activations && !c->device->has[GML_FEATURE_INTEGER_DOT])
        gml_fall_back(c, "dot products by shifts and multiplies");

    p.x = gml_input(c, gml_activations(c, p.w));
    p.y =
        gml_resource(c, &(gml_resource_desc){"the product", .expect = gml_matvec_product(c, p.w, p.integer_activations),
                                             .tolerance = TOLERANCE});
    if (p.integer_activations)
        gml_inspect(
            c, &(gml_inspect_desc){report_error, GML_CHECK_NONE, {p.y}, .from = {gml_matvec_product(c, p.w, false)}});
    if (order == TILES)
        append_tuned(c, &p);
    else
        append_plain(c, &p, order);
    gml_work(c, &(gml_work_desc){.bytes = weight_bytes(&p) + 4ULL * (p.w.rows + p.w.columns),
                                 .flops = 2 * count,
                                 .items = count,
                                 .ceiling = GML_CEILING_READ});
}
