#include "workloads/tensor/cooperative.h"

#include "primitives/primitives.h"

#define ASSUMED_COMPUTE_UNITS 32 /* where the driver does not tell */
#define BAND 8                   /* rows of tiles that the grouped order goes down before it goes across */
#define TILING_NAMES                                                                                                   \
    { "TILE_ROWS", "TILE_COLUMNS", "DEPTH", "ROWS", "COLUMNS" }
enum { TILE_ROWS, TILE_COLUMNS, DEPTH, ROWS, COLUMNS };

static bool is_usable(gml_matrix_shape s) {
    return s.m % 8 == 0 && s.n % 8 == 0 && s.k % 8 == 0 && 32 % s.m == 0 && 32 % s.n == 0 && 32 % s.k == 0;
}

/* `shape` counts the device's usable shapes from the largest, which is 0. */
static gml_matrix_shape choose_shape(gml_case *c) {
    const gml_device *device = c->device;
    gml_matrix_shape sorted[GML_COUNT(device->half_shapes)];
    uint32_t count = 0;
    for (uint32_t i = 0; i < device->half_shape_count; i++) {
        const gml_matrix_shape s = device->half_shapes[i];
        if (!is_usable(s))
            continue;
        uint32_t at = count++;
        for (; at > 0 && sorted[at - 1].m * sorted[at - 1].n * sorted[at - 1].k < s.m * s.n * s.k; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = s;
    }
    const uint32_t rank = gml_param_or(c, "shape", 0, 0, GML_COUNT(sorted) - 1);
    gml_require(c, GML_FEATURE_COOPERATIVE_MATRIX);
    gml_require(c, GML_FEATURE_FIXED_SUBGROUPS);
    if (rank < count)
        return sorted[rank];
    gml_skip(c, "the device lacks cooperative matrices of f16 in %s shape", count ? "a further" : "any");
    return (gml_matrix_shape){8, 8, 8};
}

/* Whole matrices in a patch, whole patches in a tile, and panels of two steps or more that the threads copy evenly. */
static bool divides_evenly(const gml_candidate *tiling, gml_matrix_shape s) {
    const uint32_t *v = tiling->values;
    for (size_t i = 0; i <= COLUMNS; i++)
        if (v[i] < 8 || v[i] > (i < DEPTH ? 512 : GML_TENSOR_SIDE_MULTIPLE) || v[i] != gml_floor_pow2(v[i]))
            return false;
    if (v[ROWS] < s.m || v[COLUMNS] < s.n || v[DEPTH] < 2 * s.k)
        return false;
    const uint32_t threads = v[TILE_ROWS] / v[ROWS] * (v[TILE_COLUMNS] / v[COLUMNS]) * tiling->subgroup_size;
    const uint32_t vectors = v[DEPTH] / 8;
    return threads <= GML_MIN(v[TILE_ROWS], v[TILE_COLUMNS]) * vectors &&
           threads >= GML_MAX(v[TILE_ROWS] / s.m, v[TILE_COLUMNS] / s.n) * vectors && threads >= v[TILE_COLUMNS] / 8;
}

static void dispatch_tiles(gml_case *c, uint32_t side, const gml_slot slots[3], gml_matrix_shape s,
                           const gml_candidate *tiling, uint32_t band) {
    const uint32_t *v = tiling->values;
    if (!divides_evenly(tiling, s)) {
        gml_skip(c, "a tile of %u x %u x %u does not divide evenly into patches of %u x %u and matrices of %ux%ux%u",
                 v[TILE_ROWS], v[TILE_COLUMNS], v[DEPTH], v[ROWS], v[COLUMNS], s.m, s.n, s.k);
        return;
    }
    gml_dispatch_desc dispatch = {.slots = {slots[0], slots[1], slots[2]},
                                  .groups = {gml_ceil_div(side, v[TILE_ROWS]) * gml_ceil_div(side, v[TILE_COLUMNS])},
                                  .push = GML_BYTES(side),
                                  .macros = {{"M", s.m}, {"N", s.n}, {"K", s.k}, {"BAND", band}}};
    gml_define_shape(c, &dispatch, tiling);
    gml_dispatch(c, &dispatch);
    gml_metric(c, "matrix_m", s.m);
    gml_metric(c, "matrix_n", s.n);
    gml_metric(c, "matrix_k", s.k);
}

/* A CPU's driver writes each product out lane by lane, and takes a minute to compile a larger patch. */
static uint32_t patch_side(const gml_device *device, gml_matrix_shape s) {
    return GML_MIN(GML_MAX((device->type == GML_CPU ? 2 : 4) * s.m, s.n), GML_TENSOR_SIDE_MULTIPLE);
}

void gml_multiply_cooperative(gml_case *c, uint32_t side, const gml_slot slots[3]) {
    const gml_matrix_shape s = choose_shape(c);
    const uint32_t p = patch_side(c->device, s), depth = GML_MAX(32, 2 * s.k);
    const gml_candidate tiling = gml_fit(c, &(gml_candidates){NULL, TILING_NAMES, {{{2 * p, 2 * p, depth, p, p}}}});
    dispatch_tiles(c, side, slots, s, &tiling, GML_CHOICE(c, "order", "rows", "grouped") ? BAND : 1);
}

/* The H200's tiling comes first, then those that need fewer registers. A small matrix takes smaller tiles, of which
   there are enough to go round. */
void gml_multiply_cooperative_tuned(gml_case *c, uint32_t side, const gml_slot slots[3]) {
    const gml_matrix_shape s = choose_shape(c);
    uint32_t p = patch_side(c->device, s);
    const uint64_t across = side / (2 * p);
    if (c->device->type != GML_CPU && 2 * across * across <= gml_compute_units_or(c->device, ASSUMED_COMPUTE_UNITS))
        p = GML_MAX(p / 2, GML_MAX(s.m, s.n));
    const uint32_t deep = GML_MIN(4 * s.k, GML_TENSOR_SIDE_MULTIPLE), shallow = 2 * s.k;
    const gml_candidate tiling = gml_fit(c, &(gml_candidates){NULL,
                                                              TILING_NAMES,
                                                              {{{2 * p, 2 * p, deep, p, p}},
                                                               {{2 * p, 2 * p, shallow, p, p}},
                                                               {{2 * p, 2 * p, shallow, p / 2, p}},
                                                               {{p, p, shallow, p / 2, p / 2}},
                                                               {{4 * s.m, 4 * s.n, shallow, s.m, s.n}, 8}}});
    if (GML_MAX(tiling.values[TILE_ROWS], tiling.values[TILE_COLUMNS]) > side)
        gml_skip(c, "the tile is larger than the matrix");
    dispatch_tiles(c, side, slots, s, &tiling, gml_param_or(c, "BAND", BAND, 1, 256));
}
