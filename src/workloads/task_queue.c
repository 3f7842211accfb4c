/* A tile rasteriser whose tiles are the tasks. Each tile of 8x8 pixels blends its own list of square particles, so a
   task costs as much as its list is long. `cost` says how the lengths are spread, and the shader who takes which. */
#include "primitives/primitives.h"
#include "workloads/workloads.h"

#include <math.h>
#include <string.h>

enum { SIDE = 8, PIXELS = SIDE * SIDE, MOST_PARTICLES = 128, CLUSTER_TILES = 32 };
enum { EVEN, HEAVY_TAILED, CLUSTERED };

typedef struct frame {
    uint32_t tiles, particles, cost, length_seed, particle_seed;
} frame;

/* A Pareto distribution, cut off so that no single task outlasts the frame. */
static double tile_weight(const frame *f, uint32_t tile) {
    if (f->cost == EVEN)
        return 1;
    uint32_t draw = gml_random_bits(f->length_seed, f->cost == CLUSTERED ? tile / CLUSTER_TILES : tile);
    return fmin(4294967296.0 / (draw + 1.0), 128);
}

/* Every spread shares out the same number of particles. */
static void make_list_starts(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    const frame *f = in->args;
    double total = 0;
    for (uint32_t tile = 0; tile < f->tiles; tile++)
        total += tile_weight(f, tile);
    double before = 0;
    for (uint32_t tile = 0; tile < count; tile++) {
        ((uint32_t *)out)[tile] = (uint32_t)llround(before / total * f->particles);
        before += tile_weight(f, tile);
    }
}

/* Goes over each particle's pixels, where the shader goes over each pixel's particles. */
static void blend_tiles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const uint32_t seed = ((const frame *)in->args)->particle_seed;
    const uint32_t *starts = (const uint32_t *)in->from[0] + first;
    memset(out, 0, count * PIXELS * sizeof(uint32_t));
    for (size_t tile = 0; tile < count; tile++) {
        uint32_t *pixels = (uint32_t *)out + tile * PIXELS;
        for (uint32_t i = starts[tile]; i < starts[tile + 1]; i++) {
            uint32_t particle = gml_random_bits(seed, i);
            uint32_t left = particle & 7;
            uint32_t top = (particle >> 3) & 7;
            uint32_t side = 1 + ((particle >> 6) & 3);
            for (uint32_t y = top; y < GML_MIN(top + side, SIDE); y++)
                for (uint32_t x = left; x < GML_MIN(left + side, SIDE); x++)
                    pixels[y * SIDE + x] += particle;
        }
    }
}

/* As many as the device holds at once, where the driver tells. No worker waits for another, so any count is safe. */
static uint32_t default_workers(const gml_device *device) {
    uint32_t threads = device->compute_units * device->subgroups_per_unit * device->subgroup_size;
    if (threads >= PIXELS)
        return threads / PIXELS;
    return device->type == GML_CPU ? 24 : 1024;
}

void gml_workload_task_queue(gml_case *c) {
    frame f = {.tiles = gml_count(c, 4ULL * MOST_PARTICLES),
               .cost = GML_CHOICE(c, "cost", "even", "heavy_tailed", "clustered"),
               .length_seed = gml_seed(c, 1),
               .particle_seed = gml_seed(c, 0)};
    f.particles = f.tiles * gml_param_in(c, "particles_per_tile", 1, MOST_PARTICLES);
    uint32_t workers = gml_param_or(c, "workers", default_workers(c->device), 1, 65535);
    enum { PER_TASK, BLOCKS, INTERLEAVED, QUEUE };
    uint32_t schedule = GML_CHOICE(c, "SCHEDULE", "per_task", "blocks", "interleaved", "queue");
    /* There the first worker may empty the queue alone. */
    if (c->device->type == GML_CPU && f.particles + 8ULL * f.tiles > 65535)
        gml_skip(c, "a worker could pass the 65535 loop iterations that lavapipe allows a thread");

    const gml_array *starts =
        gml_recipe(c, &(gml_array_desc){f.tiles + 1, .make = make_list_starts, .whole = true, .args = GML_BYTES(f)});
    const gml_array *image = gml_recipe(
        c, &(gml_array_desc){f.tiles, .width = PIXELS, .make = blend_tiles, .args = GML_BYTES(f), .from = {starts}});
    gml_dispatch_desc dispatch = {.groups = {schedule == PER_TASK ? f.tiles : workers}, .push = GML_BYTES(f.tiles)};
    dispatch.slots[0] = gml_input(c, starts);
    dispatch.slots[1] = gml_input(c, gml_random(c, f.particle_seed, f.particles, GML_RANDOM_BITS));
    dispatch.slots[2] = gml_output(c, image);
    if (schedule == QUEUE) {
        dispatch.slots[3] = gml_scratch(c, 4);
        gml_define(c, &dispatch, "BATCH", gml_param_in(c, "BATCH", 1, 4096));
        gml_fill(c, dispatch.slots[3], 0);
    }
    gml_dispatch(c, &dispatch);
    gml_work(c, &(gml_work_desc){.bytes = 4ULL * f.particles + 4ULL * (PIXELS + 1) * f.tiles,
                                 .items = f.tiles,
                                 .ceiling = GML_CEILING_NONE});
    gml_metric(c, "workers", (double)dispatch.groups[0]);
}
