/* A blur or Sobel filter over an image, or a 7-point stencil over a volume, with a BORDER rule. Points are 32-bit words
   and sums wrap. The grid is as near to a square or a cube as the size and the rule for its `sides` allow. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#include <math.h>

#define MAX_RADIUS 16
#define RUN 512 /* points that a reference makes at a time */

enum { BLUR, SOBEL, SEVEN_POINT };

typedef struct grid {
    int32_t extent[3], radius;
    uint32_t seed, filter, border;
} grid;

/* Where a coordinate leads, or -1 for a point that counts as zero. */
static int32_t fold(const grid *g, size_t axis, int32_t at) {
    int32_t side = g->extent[axis];
    if (at >= 0 && at < side)
        return at;
    if (g->border == GML_BORDER_ZERO)
        return -1;
    if (g->border == GML_BORDER_WRAP)
        return (at + side) % side;
    return at < 0 ? 0 : side - 1;
}

/* `count` points along x, from `at`. */
typedef struct run {
    int32_t at[3], count;
} run;

static void add_run(const grid *g, run r, uint32_t weight, uint32_t *sums) {
    int32_t y = fold(g, 1, r.at[1]);
    int32_t z = fold(g, 2, r.at[2]);
    if (y < 0 || z < 0)
        return;
    uint32_t row_seed = g->seed + (uint32_t)((z * g->extent[1] + y) * g->extent[0]);
    int32_t begin = GML_MIN(GML_MAX(0, -r.at[0]), r.count);
    int32_t end = GML_MAX(begin, GML_MIN(r.count, g->extent[0] - r.at[0]));
    for (int32_t i = begin; i < end; i++)
        sums[i] += weight * gml_random_bits(row_seed, (uint32_t)(r.at[0] + i));
    for (int32_t i = begin ? 0 : end; i < r.count; i = i + 1 == begin ? end : i + 1) {
        int32_t x = fold(g, 0, r.at[0] + i);
        sums[i] += x < 0 ? 0 : weight * gml_random_bits(row_seed, (uint32_t)x);
    }
}

static uint32_t weight_at(const grid *g, int32_t offset, bool slope) {
    return (uint32_t)(slope ? offset : g->radius + 1 - GML_MAX(offset, -offset));
}

/* Columns first, where the shaders take rows first. */
static void convolve(const grid *g, run r, bool slope_x, bool slope_y, uint32_t *sums) {
    uint32_t columns[RUN + 2 * MAX_RADIUS] = {0};
    for (int32_t dy = -g->radius; dy <= g->radius; dy++)
        add_run(g, (run){{r.at[0] - g->radius, r.at[1] + dy}, r.count + 2 * g->radius}, weight_at(g, dy, slope_y),
                columns);
    for (int32_t dx = -g->radius; dx <= g->radius; dx++) {
        uint32_t weight = weight_at(g, dx, slope_x);
        for (int32_t i = 0; i < r.count; i++)
            sums[i] += weight * columns[i + g->radius + dx];
    }
}

static uint32_t magnitude(uint32_t word) { return word >> 31 ? 0 - word : word; }

static void filter_run(const grid *g, run r, uint32_t *out) {
    uint32_t sums[2][RUN] = {{0}};
    if (g->filter == SEVEN_POINT) {
        add_run(g, r, 0U - 6, sums[0]);
        for (int32_t side = 0; side < 6; side++) {
            run beside = r;
            beside.at[side / 2] += side % 2 ? 1 : -1;
            add_run(g, beside, 1, sums[0]);
        }
    } else {
        convolve(g, r, g->filter == SOBEL, false, sums[0]);
    }
    if (g->filter == SOBEL)
        convolve(g, r, false, true, sums[1]);
    for (int32_t i = 0; i < r.count; i++)
        out[i] = g->filter == SOBEL ? magnitude(sums[0][i]) + magnitude(sums[1][i]) : sums[0][i];
}

static void make_filtered(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const grid *g = in->args;
    for (size_t done = 0; done < count;) {
        int32_t index = (int32_t)(first + done);
        int32_t row = index / g->extent[0];
        run r = {.at = {index % g->extent[0], row % g->extent[1], row / g->extent[1]}};
        r.count = GML_MIN((int32_t)GML_MIN(count - done, RUN), g->extent[0] - r.at[0]);
        filter_run(g, r, (uint32_t *)out + done);
        done += (size_t)r.count;
    }
}

/* Aligned sides are multiples of 32, so every row starts on a cache line. The last side takes what is left. */
static void shape_grid(gml_case *c, grid *g) {
    bool volume = g->filter == SEVEN_POINT;
    uint32_t points = GML_MIN(gml_count(c, 4), INT32_MAX);
    uint32_t side = (uint32_t)((volume ? cbrt(points) : sqrt(points)) + 1e-6);
    if (GML_CHOICE(c, "sides", "aligned", "odd"))
        side = (side - 1) | 1;
    else if (side >= 32)
        side -= side % 32;
    g->extent[0] = (int32_t)side;
    g->extent[1] = (int32_t)(volume ? side : points / side);
    g->extent[2] = (int32_t)(volume ? points / side / side : 1);
    if (g->extent[0] < g->radius)
        gml_skip(c, "the size holds no grid as wide as the radius of %d", g->radius);
}

static void append_fused(gml_case *c, const grid *g, gml_slot in, gml_slot out) {
    const uint32_t width = (uint32_t)g->extent[0];
    const uint32_t height = (uint32_t)g->extent[1];
    const gml_candidate shape = gml_fit(
        c, &(gml_candidates){
               NULL, {"WORKGROUP", "ROWS"}, {{{256, 16}}, {{128, 32}}, {{128, 8}}}, .bytes = 8ULL * width * height});
    uint32_t threads = gml_multiple_of_4(c, "WORKGROUP", shape.values[0]);
    uint32_t rows = gml_multiple_of_4(c, "ROWS", shape.values[1]);
    /* The apron holds the halo and the shift that aligns a row. In whole sectors, it keeps the loads aligned too. */
    uint32_t shift = width % 4 ? 3 : 0;
    uint32_t apron = (uint32_t)gml_round_up((uint32_t)g->radius + shift, 8);
    if (threads <= 2 * apron || !rows) {
        gml_reject(c, "the filter needs a WORKGROUP above %u, and at least 4 ROWS", 2 * apron);
        return;
    }
    gml_dispatch_desc filter = {
        .slots = {in, out, out},
        .groups = {gml_ceil_div(width + shift, threads - 2 * apron), gml_ceil_div(height, rows), 1},
        .push = GML_BYTES(g->extent),
        .macros = {{"GROUP_X", threads},
                   {"GROUP_Y", 1},
                   {"GROUP_Z", 1},
                   {"RADIUS", g->radius},
                   {"APRON", apron},
                   {"ROWS_ALIGNED", !shift}}};
    gml_define_shape(c, &filter, &shape);
    gml_dispatch(c, &filter);
}

void gml_workload_image_stencil(gml_case *c) {
    enum { ONE_PASS, TWO_PASSES, SAMPLER, FUSED };
    grid g = {.seed = gml_seed(c, 0), .filter = GML_CHOICE(c, "FILTER", "blur", "sobel", "seven_point")};
    g.border = GML_CHOICE(c, "BORDER", "clamp", "wrap", "zero");
    g.radius = (int32_t)gml_param_or(c, "RADIUS", 1, 1, g.filter == BLUR ? MAX_RADIUS : 1);
    shape_grid(c, &g);
    uint32_t method = GML_CHOICE(c, "method", "one_pass", "two_passes", "sampler", "fused");
    uint32_t depth = gml_param_or(c, "DEPTH", 1, 1, 64);
    uint32_t group_x = gml_param_in(c, "GROUP_X", 1, 1024);
    uint32_t group_z = gml_param_or(c, "GROUP_Z", 1, 1, g.filter == SEVEN_POINT ? 64 : 1);
    uint32_t group_y = GML_MAX(1, gml_device_default_workgroup(c->device) / group_x / group_z);

    const uint32_t width = (uint32_t)g.extent[0];
    const uint32_t height = (uint32_t)g.extent[1];
    uint64_t points = (uint64_t)width * height * (uint32_t)g.extent[2];
    gml_resource_desc image = {"the image", gml_random(c, g.seed, points, GML_RANDOM_BITS),
                               .border = (gml_border)g.border};
    if (method == SAMPLER) {
        image.extent[0] = width;
        image.extent[1] = height;
    }
    gml_slot in = gml_resource(c, &image);
    gml_slot out = gml_output(c, gml_recipe(c, &(gml_array_desc){points, .make = make_filtered, .args = GML_BYTES(g)}));
    gml_slot rows = method == TWO_PASSES ? gml_scratch(c, (g.filter == SOBEL ? 8 : 4) * points) : (gml_slot){0};
    if (method == FUSED)
        append_fused(c, &g, in, out);
    for (int pass = 0; method != FUSED && pass <= (method == TWO_PASSES); pass++)
        gml_dispatch(c, &(gml_dispatch_desc){.slots = {in, out, rows},
                                             .threads = {width, height, gml_ceil_div((uint32_t)g.extent[2], depth)},
                                             .push = GML_BYTES(g.extent),
                                             .macros = {{"GROUP_Y", group_y},
                                                        {"GROUP_Z", group_z},
                                                        {"RADIUS", g.radius},
                                                        {"DEPTH", depth},
                                                        {"PASS", pass}}});
    gml_work(c, &(gml_work_desc){.bytes = 8 * points, .items = points});
}
