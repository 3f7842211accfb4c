#include "workloads/binning/particles.h"

#include "workloads/pieces/order.h"

#include <math.h>

#define CLUMPS 48

gml_particles gml_particles_for(gml_case *c) {
    gml_particles scene = {.count = gml_count(c, sizeof(gml_particle)),
                           .moving_percent = gml_param_or(c, "moving_percent", 0, 0, 100),
                           .speed = gml_param_or(c, "speed", 0, 0, GML_CELL),
                           .frames = gml_param_or(c, "frames", 1, 1, 256),
                           .clumped = GML_CHOICE(c, "scene", "even", "clumped"),
                           .seed = gml_seed(c, 0),
                           .query_step = gml_param_or(c, "query_step", 1, 1, 1U << 20)};
    double cells = (double)scene.count / gml_param_in(c, "per_cell", 1, 4096);
    scene.side = (uint32_t)fmax(1, cbrt(cells + 0.5));
    return scene;
}

/* Three in four go to a clump, a bell whose middle is about 50 times as dense as the average. */
gml_particle gml_particle_at(const gml_particles *scene, uint32_t index) {
    gml_particle p = {.id = gml_random_bits(scene->seed, index)};
    bool in_clump = scene->clumped && p.id % 4;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t bits = gml_random_bits(p.id, 4 + axis);
        if (in_clump) {
            uint32_t middle = gml_random_bits(~scene->seed, 3 * gml_scale_below(p.id, CLUMPS) + axis);
            uint32_t bell = (bits & 0xff) + (bits >> 8 & 0xff) + (bits >> 16 & 0xff) + (bits >> 24);
            bits = middle + bell * 800000 + bits % 800000;
        }
        p.at[axis] = gml_scale_below(bits, scene->side * GML_CELL);
    }
    return p;
}

/* In the order that is given, else as they come. */
static void make_particles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_particles scene = *(const gml_particles *)in->args;
    const uint32_t *order = in->from[0];
    for (size_t i = 0; i < count; i++)
        ((gml_particle *)out)[i] = gml_particle_at(&scene, order ? order[first + i] : (uint32_t)(first + i));
}

static uint32_t cell_of(const void *context, uint32_t index) {
    const gml_particles *scene = context;
    const gml_particle p = gml_particle_at(scene, index);
    return (p.at[2] / GML_CELL * scene->side + p.at[1] / GML_CELL) * scene->side + p.at[0] / GML_CELL;
}

static void order_by_cell(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    gml_order_keys(
        (gml_keys){cell_of, in->args, (uint32_t)count, gml_cell_bits(((const gml_particles *)in->args)->side)}, out);
}

/* Without what moves or queries them, so that such scenes share their arrays. */
static gml_particles at_rest(gml_particles scene) {
    return (gml_particles){scene.count, scene.side, .clumped = scene.clumped, .seed = scene.seed};
}

const gml_array *gml_particle_order(gml_case *c, gml_particles scene) {
    scene = at_rest(scene);
    return gml_recipe(c,
                      &(gml_array_desc){scene.count, .make = order_by_cell, .whole = true, .args = GML_BYTES(scene)});
}

const gml_array *gml_particle_array(gml_case *c, gml_particles scene, bool by_cell) {
    scene = at_rest(scene);
    return gml_recipe(c, &(gml_array_desc){scene.count, .width = 4, .make = make_particles, .args = GML_BYTES(scene),
                                           .from = {by_cell ? gml_particle_order(c, scene) : NULL}});
}
