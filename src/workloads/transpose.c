/* Transposes a row-major matrix of words, whose `shape` or `rows` divide the size. */
#include "primitives/primitives.h"
#include "workloads/pieces/host_rows.h"
#include "workloads/workloads.h"

#include <math.h>

#define OBLONG 16   /* an oblong's sides are this many times longer and shorter than the square's */
#define CPU_TILE 16 /* words in a cache line */

typedef enum method { PLAIN, TUNED, COPY, CPU_1_THREAD, CPU_ALL_THREADS } method;

typedef struct matrix {
    uint32_t rows, columns, seed;
} matrix;

static matrix choose_shape(gml_case *c) {
    uint32_t count = gml_count(c, 4);
    uint32_t side = (uint32_t)sqrt(count);
    uint32_t odd = (side - 1) | 1;
    const uint32_t long_side = GML_MIN(side * OBLONG, count);
    const matrix shapes[] = {{side, side}, {long_side, count / long_side}, {count / long_side, long_side}, {odd, odd}};
    matrix m = shapes[GML_CHOICE(c, "shape", "square", "tall", "wide", "odd")];
    uint32_t rows = gml_param_or(c, "rows", 0, 0, count);
    if (rows)
        m = (matrix){rows, count / rows};
    m.seed = gml_seed(c, 0);
    return m;
}

static void make_transposed(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const matrix m = *(const matrix *)in->args;
    uint32_t *words = out;
    for (size_t done = 0; done < count;) {
        uint32_t column = (uint32_t)((first + done) / m.rows);
        uint32_t row = (uint32_t)((first + done) % m.rows);
        uint32_t run = (uint32_t)GML_MIN(count - done, m.rows - row);
        for (uint32_t i = 0; i < run; i++)
            words[done + i] = gml_random_bits(m.seed, (row + i) * m.columns + column);
        done += run;
    }
}

/* A tile is read and written a cache line at a time, so rows that share a cache set cannot evict it half used. */
static void transpose_tile(const gml_band *band, size_t top, size_t left) {
    const uint32_t *source = band->slots[0];
    uint32_t *target = band->slots[1];
    size_t height = GML_MIN(CPU_TILE, band->end - top);
    size_t width = GML_MIN(CPU_TILE, band->columns - left);
    uint32_t tile[CPU_TILE][CPU_TILE];
    for (size_t x = 0; x < width; x++)
        for (size_t y = 0; y < height; y++)
            tile[y][x] = source[(left + x) * band->rows + top + y];
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            target[(top + y) * band->columns + left + x] = tile[y][x];
}

static void transpose_band(const gml_band *band) {
    for (size_t top = band->first; top < band->end; top += CPU_TILE)
        for (size_t left = 0; left < band->columns; left += CPU_TILE)
            transpose_tile(band, top, left);
}

static uint32_t side_or(gml_case *c, const char *name, uint32_t fallback, uint32_t max) {
    return gml_power_of_two(c, name, gml_param_or(c, name, fallback, 16, max));
}

static void shape_plain(gml_case *c, matrix m, gml_dispatch_desc *dispatch) {
    uint32_t tile = side_or(c, "TILE", 32, 128);
    dispatch->groups[0] = gml_ceil_div(m.rows, tile) * gml_ceil_div(m.columns, tile);
    gml_define(c, dispatch, "TILE", tile);
}

static void shape_tuned(gml_case *c, matrix m, gml_dispatch_desc *dispatch) {
    uint32_t words = m.rows % 4 || m.columns % 4 || gml_param_or(c, "WORDS", 4, 1, 4) < 4 ? 1 : 4;
    const uint32_t threads = gml_device_default_workgroup(c->device);
    const gml_candidate shape =
        gml_fit(c, &(gml_candidates){NULL,
                                     {"TILE_ROWS", "TILE_COLUMNS", "WORKGROUP"},
                                     {{{64, 64, threads}}, {{64, 64, 128}}, {{32, 64, 128}}, {{32, 32, 64}}},
                                     8ULL * m.rows * m.columns});
    uint32_t rows = side_or(c, "TILE_ROWS", shape.values[0], 512);
    uint32_t columns = side_or(c, "TILE_COLUMNS", shape.values[1], 512);
    uint32_t workgroup = side_or(c, "WORKGROUP", shape.values[2], 1024);
    gml_pin_subgroups(c, dispatch, shape.subgroup_size);
    dispatch->groups[0] = gml_ceil_div(m.rows, rows) * gml_ceil_div(m.columns, columns);
    gml_define(c, dispatch, "TILE_ROWS", rows);
    gml_define(c, dispatch, "TILE_COLUMNS", columns);
    gml_define(c, dispatch, "WORDS", words);
    gml_define(c, dispatch, "WORKGROUP", GML_MIN(workgroup, rows * columns / (words * words)));
}

void gml_workload_transpose(gml_case *c) {
    const matrix m = choose_shape(c);
    const method how = GML_CHOICE(c, "method", "plain", "tuned", "copy", "cpu_1_thread", "cpu_all_threads");
    const uint32_t count = m.rows * m.columns;
    const gml_placement placement = how >= CPU_1_THREAD ? GML_HOST_CACHED : GML_DEVICE_LOCAL;
    const gml_array *words = gml_random(c, m.seed, count, GML_RANDOM_BITS);
    const gml_array *turned = gml_recipe(c, &(gml_array_desc){count, .make = make_transposed, .args = GML_BYTES(m)});
    gml_slot in = gml_resource(c, &(gml_resource_desc){.data = words, .placement = placement});
    gml_slot out =
        gml_resource(c, &(gml_resource_desc){.expect = how == COPY ? words : turned, .placement = placement});
    if (how >= CPU_1_THREAD) {
        gml_host_rows(c, &(gml_host_rows_desc){transpose_band,
                                               {in, out},
                                               m.columns,
                                               m.rows,
                                               .band_rows = CPU_TILE,
                                               .row_cost = m.rows,
                                               .all_threads = how == CPU_ALL_THREADS});
    } else if (how == COPY) {
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out},
                                             .threads = {gml_ceil_div(count, 4)},
                                             .push = GML_BYTES(count),
                                             .macros = {{"VECTORS", 1}}});
    } else {
        gml_dispatch_desc dispatch = {.slots = {in, out}, .push = GML_BYTES(m)};
        (how == TUNED ? shape_tuned : shape_plain)(c, m, &dispatch);
        gml_dispatch(c, &dispatch);
    }
    gml_work(c, &(gml_work_desc){.bytes = 8ULL * count,
                                 .items = count,
                                 .ceiling = how >= CPU_1_THREAD ? GML_CEILING_NONE : GML_CEILING_COPY});
    gml_metric(c, "rows", m.rows);
    gml_metric(c, "columns", m.columns);
}
