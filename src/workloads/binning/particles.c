#include "workloads/binning/particles.h"

#include "base/parallel.h"
#include "workloads/pieces/shares.h"

#include <math.h>
#include <stdlib.h>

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

static uint32_t below(uint32_t bits, uint32_t limit) { return (uint32_t)((uint64_t)bits * limit >> 32); }

/* Three in four go to a clump, a bell whose middle is about 50 times as dense as the average. */
static void make_particles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_particles *scene = in->args;
    uint32_t extent = scene->side * GML_CELL;
    for (size_t i = 0; i < count; i++) {
        gml_particle *p = (gml_particle *)out + i;
        p->id = gml_random_bits(scene->seed, (uint32_t)(first + i));
        bool in_clump = scene->clumped && p->id % 4;
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t bits = gml_random_bits(p->id, 4 + axis);
            uint32_t middle = gml_random_bits(~scene->seed, 3 * below(p->id, CLUMPS) + axis);
            uint32_t bell = (bits & 0xff) + (bits >> 8 & 0xff) + (bits >> 16 & 0xff) + (bits >> 24);
            p->at[axis] = below(in_clump ? middle + bell * 800000 + bits % 800000 : bits, extent);
        }
    }
}

static uint32_t cell_of(const gml_particle *p, uint32_t side) {
    return (p->at[2] / GML_CELL * side + p->at[1] / GML_CELL) * side + p->at[0] / GML_CELL;
}

/* Each thread sorts the particles of its own slab of cells, and passes over the others. */
typedef struct dealing {
    gml_particles scene;
    const gml_particle *particles;
    size_t slabs;
    gml_particle *out;
    uint32_t *starts;
} dealing;

/* Counts each cell's particles, or with `out` moves them to where their cell starts. */
static void deal_slabs(void *context, size_t first, size_t count) {
    const dealing job = *(const dealing *)context;
    uint32_t low = (uint32_t)gml_share_start(first, job.slabs, gml_cube(job.scene.side));
    uint32_t high = (uint32_t)gml_share_start(first + count, job.slabs, gml_cube(job.scene.side));
    for (const gml_particle *p = job.particles; p < job.particles + job.scene.count; p++) {
        uint32_t cell = cell_of(p, job.scene.side);
        if (cell - low >= high - low)
            continue;
        if (job.out)
            job.out[job.starts[cell]++] = *p;
        else
            job.starts[cell + 1]++;
    }
}

static void sort_by_cell(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first, (void)count;
    dealing job = {*(const gml_particles *)in->args, in->from[0], gml_parallel_threads()};
    job.starts = gml_allocate(gml_cube(job.scene.side) + 1, sizeof *job.starts);
    gml_parallel_for(job.slabs, 1, deal_slabs, &job);
    for (uint32_t cell = 0; cell < gml_cube(job.scene.side); cell++)
        job.starts[cell + 1] += job.starts[cell];
    job.out = out;
    gml_parallel_for(job.slabs, 1, deal_slabs, &job);
    free(job.starts);
}

const gml_array *gml_particle_array(gml_case *c, gml_particles scene, bool by_cell) {
    const gml_particles at_rest = {scene.count, scene.side, .clumped = scene.clumped, .seed = scene.seed};
    gml_array_desc desc = {scene.count, .width = 4, .make = make_particles, .args = GML_BYTES(at_rest)};
    if (by_cell) {
        desc.from[0] = gml_recipe(c, &desc);
        desc.make = sort_by_cell;
        desc.whole = true;
    }
    return gml_recipe(c, &desc);
}
