#include "workloads/matrix/tiles.h"

#include "primitives/primitives.h"
#include "workloads/matrix/model.h"

#define SHADER "matrix/multiply_tuned.comp"
#define ASSUMED_COMPUTE_UNITS 32 /* where the driver does not tell */

typedef struct tiling {
    uint32_t tile_rows, tile_columns, depth; /* of a workgroup */
    uint32_t rows, columns;                  /* of a thread */
    double efficiency;                       /* relative speed */
} tiling;

/* The speeds are an H100's. The last two fit every device, and are marked down since their shallow panels wait for
   memory when there are few tiles. */
static const tiling tilings[] = {
    {128, 128, 8, 8, 16, 1}, {64, 128, 16, 8, 8, 0.98}, {96, 64, 16, 12, 4, 0.85},
    {64, 64, 32, 8, 4, 0.8}, {64, 64, 16, 8, 4, 0.75},  {32, 64, 32, 4, 4, 0.62},
    {32, 32, 32, 4, 4, 0.5}, {64, 64, 8, 8, 4, 0.45},   {32, 32, 16, 4, 4, 0.4},
};

static uint32_t threads_of(tiling t) { return t.tile_rows / t.rows * (t.tile_columns / t.columns); }

static bool fits(const gml_device *device, tiling t) {
    uint32_t shared_bytes = 2 * 4 * t.depth * (t.tile_rows + 4 + t.tile_columns);
    return shared_bytes <= device->max_shared_bytes && threads_of(t) <= device->max_workgroup_threads;
}

/* Large tiles load least, but a small matrix has too few of them to go round. The busiest compute unit sets the time.
 */
static double estimated_time(const gml_device *device, uint32_t n, tiling t) {
    uint64_t tiles = gml_ceil_div(n, t.tile_rows) * gml_ceil_div(n, t.tile_columns);
    uint64_t turns = gml_ceil_div(tiles, gml_compute_units_or(device, ASSUMED_COMPUTE_UNITS));
    return (double)turns * t.tile_rows * t.tile_columns / t.efficiency;
}

static tiling fastest_tiling(const gml_device *device, uint32_t n) {
    tiling best = tilings[GML_COUNT(tilings) - 1];
    for (size_t i = 0; i < GML_COUNT(tilings); i++)
        if (fits(device, tilings[i]) && estimated_time(device, n, tilings[i]) < estimated_time(device, n, best))
            best = tilings[i];
    return best;
}

/* Whole vectors, 2 x 2 blocks of threads, and staging that the threads share evenly. */
static bool divides_evenly(tiling t) {
    if (t.rows % 4 || t.columns % 4 || t.depth % 4 || t.tile_rows % (2 * t.rows) || t.tile_columns % (2 * t.columns))
        return false;
    uint32_t threads = threads_of(t);
    return threads % t.depth == 0 && threads % (t.tile_columns / 4) == 0 &&
           t.tile_rows * t.depth % (4 * threads) == 0 && t.tile_columns * t.depth % (4 * threads) == 0;
}

/* After the H100's come tilings for GPUs with fewer registers a lane, the largest first. */
static gml_candidate fit_tiling(gml_case *c, uint32_t n) {
    const tiling t = fastest_tiling(c->device, n);
    return gml_fit(c, &(gml_candidates){SHADER,
                                        {"TILE_ROWS", "TILE_COLUMNS", "DEPTH", "ROWS", "COLUMNS"},
                                        {{{t.tile_rows, t.tile_columns, t.depth, t.rows, t.columns}},
                                         {{128, 128, 8, 8, 8}, 32},
                                         {{128, 128, 8, 8, 8}},
                                         {{64, 64, 8, 8, 4}},
                                         {{64, 64, 16, 4, 4}},
                                         {{64, 64, 16, 4, 4}, 8}},
                                        12ULL * n * n});
}

static tiling checked_tiling(gml_case *c, const gml_candidate *shape) {
    tiling t = {0};
    t.tile_rows = gml_param_or(c, "TILE_ROWS", shape->values[0], 8, 512);
    t.tile_columns = gml_param_or(c, "TILE_COLUMNS", shape->values[1], 8, 512);
    t.depth = gml_param_or(c, "DEPTH", shape->values[2], 4, 64);
    t.rows = gml_param_or(c, "ROWS", shape->values[3], 4, 32);
    t.columns = gml_param_or(c, "COLUMNS", shape->values[4], 4, 32);
    if (!divides_evenly(t))
        gml_reject(c, "a tile of %u x %u x %u does not divide evenly among threads of %u x %u", t.tile_rows,
                   t.tile_columns, t.depth, t.rows, t.columns);
    return t;
}

void gml_matrix_multiply_tuned(gml_case *c, uint32_t n, const gml_slot slots[3]) {
    const gml_candidate shape = fit_tiling(c, n);
    const tiling t = checked_tiling(c, &shape);
    gml_dispatch_desc dispatch = {SHADER,
                                  {slots[0], slots[1], slots[2]},
                                  .groups = {gml_ceil_div(n, t.tile_columns), gml_ceil_div(n, t.tile_rows)},
                                  .push = GML_BYTES(n),
                                  .macros = {{"ALIGNED", n % 4 == 0}}};
    gml_define_shape(c, &dispatch, &shape);
    gml_dispatch(c, &dispatch);
    gml_model_register_product(c, n, (uint32_t[]){t.tile_rows, t.tile_columns}, (uint32_t[]){t.rows, t.columns});
}
