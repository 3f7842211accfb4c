#include "workloads/pieces/particles.h"

#include "base/parallel.h"
#include "workloads/pieces/audit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLUMPS 48
#define SIEVE_BLOCK 2048

typedef struct particle {
    uint32_t at[3], id;
} particle;

typedef struct total {
    uint32_t neighbours, mass;
} total;

gml_particles gml_particles_for(gml_case *c) {
    gml_particles scene = {.count = gml_count(c, sizeof(particle)),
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
        particle *p = (particle *)out + i;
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

static uint32_t cell_of(const particle *p, uint32_t side) {
    return (p->at[2] / GML_CELL * side + p->at[1] / GML_CELL) * side + p->at[0] / GML_CELL;
}

/* A thread reads every particle but writes only for its own slab of the grid, so none needs an atomic. */
typedef struct slab_job {
    gml_particles scene;
    const particle *particles;
    size_t slabs;
    void *out;
    uint32_t *starts;
} slab_job;

static uint32_t slab_start(const slab_job *job, size_t slab, uint32_t whole) {
    return (uint32_t)((uint64_t)slab * whole / job->slabs);
}

/* Counts each cell's particles, or with `out` moves them to where their cell starts. */
static void deal_slabs(void *context, size_t first, size_t count) {
    const slab_job job = *(const slab_job *)context;
    uint32_t low = slab_start(&job, first, gml_cube(job.scene.side));
    uint32_t high = slab_start(&job, first + count, gml_cube(job.scene.side));
    for (const particle *p = job.particles; p < job.particles + job.scene.count; p++) {
        uint32_t cell = cell_of(p, job.scene.side);
        if (cell - low >= high - low)
            continue;
        if (job.out)
            ((particle *)job.out)[job.starts[cell]++] = *p;
        else
            job.starts[cell + 1]++;
    }
}

static void sort_by_cell(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first, (void)count;
    slab_job job = {*(const gml_particles *)in->args, in->from[0], gml_parallel_threads()};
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

static void weigh(const particle *p, const uint32_t corner[3], uint32_t times, total *sum) {
    int64_t weight = (int64_t)GML_CELL * GML_CELL;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t offset = (int64_t)p->at[axis] - (int64_t)corner[axis] * GML_CELL;
        weight -= offset * offset;
    }
    times = weight > 0 ? times : 0;
    sum->neighbours += times;
    sum->mass += times * (uint32_t)weight * (p->id | 1);
}

/* Every particle's x, then every y, then every z, in 256ths of the world. Bytes wrap as the world does. */
static void make_rough_positions(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t extent = *(const uint32_t *)in->args;
    const particle *particles = in->from[0];
    size_t axis = first / in->from_count[0];
    size_t index = first % in->from_count[0];
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)out)[i] = (uint8_t)(particles[index].at[axis] * 256 / extent);
        if (++index == in->from_count[0]) {
            index = 0;
            axis++;
        }
    }
}

static void weigh_path(const gml_particles *s, const particle *p, const uint32_t corner[3], total *sum) {
    uint32_t extent = s->side * GML_CELL;
    uint32_t frames = gml_particle_moves(p->id, s->moving_percent) ? s->frames : 1;
    for (uint32_t frame = 0; frame < frames; frame++) {
        particle now = *p;
        for (uint32_t axis = 0; axis < 3; axis++)
            now.at[axis] = (p->at[axis] + frame * gml_particle_step(p->id, axis, s->speed, extent)) % extent;
        weigh(&now, corner, s->frames / frames, sum);
    }
}

/* Flags the particles whose rough positions lie within `span` of `low` on every axis, in a loop that vectorises. */
static void sieve(const uint8_t *rough, size_t stride, size_t count, const uint8_t low[3], uint8_t span,
                  uint8_t *flags) {
    for (size_t i = 0; i < count; i++)
        flags[i] = ((uint8_t)(rough[i] - low[0]) <= span) & ((uint8_t)(rough[stride + i] - low[1]) <= span) &
                   ((uint8_t)(rough[2 * stride + i] - low[2]) <= span);
}

static total try_every_particle(const gml_ingredients *in, const uint32_t corner[3]) {
    const gml_particles *s = in->args;
    uint32_t reach = 256 * (GML_CELL + s->speed * (s->frames - 1)) / (s->side * GML_CELL) + 2;
    uint8_t low[3];
    for (size_t axis = 0; axis < 3; axis++)
        low[axis] = (uint8_t)(256 * corner[axis] / s->side - reach);
    total sum = {0};
    for (size_t first = 0; first < s->count; first += SIEVE_BLOCK) {
        uint8_t flags[SIEVE_BLOCK];
        size_t count = GML_MIN(SIEVE_BLOCK, s->count - first);
        sieve((const uint8_t *)in->from[1] + first, s->count, count, low, (uint8_t)GML_MIN(255, 2 * reach), flags);
        for (const uint8_t *at = flags; (at = memchr(at, 1, count - (size_t)(at - flags))) != NULL; at++)
            weigh_path(s, (const particle *)in->from[0] + first + (at - flags), corner, &sum);
    }
    return sum;
}

static void query_by_brute_force(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_particles *scene = in->args;
    uint32_t row = scene->side + 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = (uint32_t)(first + i) * scene->query_step;
        ((total *)out)[i] =
            try_every_particle(in, (const uint32_t[]){number % row, number / row % row, number / row / row});
    }
}

/* Adds a particle to the corners of its cell that lie in the layers [low, high). */
static void splat(const slab_job *job, const particle *p, uint32_t times, uint32_t low, uint32_t high) {
    uint32_t row = job->scene.side + 1;
    uint32_t layer = p->at[2] / GML_CELL;
    for (uint32_t z = GML_MAX(layer, low); z < GML_MIN(layer + 2, high); z++)
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t corner[3] = {p->at[0] / GML_CELL + i % 2, p->at[1] / GML_CELL + i / 2, z};
            weigh(p, corner, times, (total *)job->out + ((z * row + corner[1]) * row + corner[0]));
        }
}

static void splat_path(const slab_job *job, particle p, uint32_t low, uint32_t high) {
    uint32_t extent = job->scene.side * GML_CELL;
    uint32_t steps[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        steps[axis] = gml_particle_step(p.id, axis, job->scene.speed, extent) % extent;
    for (uint32_t frame = 0; frame < job->scene.frames; frame++) {
        splat(job, &p, 1, low, high);
        for (size_t axis = 0; axis < 3; axis++) {
            p.at[axis] += steps[axis];
            p.at[axis] -= p.at[axis] >= extent ? extent : 0;
        }
    }
}

static void splat_slabs(void *context, size_t first, size_t count) {
    const slab_job *job = context;
    const gml_particles s = job->scene;
    uint32_t low = slab_start(job, first, s.side + 1);
    uint32_t high = slab_start(job, first + count, s.side + 1);
    for (const particle *p = job->particles; p < job->particles + s.count; p++)
        if (s.moving_percent && gml_particle_moves(p->id, s.moving_percent))
            splat_path(job, *p, low, high);
        else
            splat(job, p, s.frames, low, high);
}

/* The other way round from the device: each particle goes to its corners, and nothing is binned. */
static void splat_particles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    slab_job job = {*(const gml_particles *)in->args, in->from[0], gml_parallel_threads(),
                    memset(out, 0, count * sizeof(total))};
    gml_parallel_for(job.slabs, 1, splat_slabs, &job);
}

static void pick_queried(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((total *)out)[i] = ((const total *)in->from[0])[(first + i) * *(const uint32_t *)in->args];
}

gml_slot gml_particle_totals(gml_case *c, gml_particles scene) {
    const gml_array *particles = gml_particle_array(c, scene, false);
    gml_particles everywhere = scene;
    everywhere.query_step = 1;
    const gml_array *all =
        gml_recipe(c, &(gml_array_desc){gml_query_count(&everywhere), .width = 2, .make = splat_particles,
                                        .whole = true, .args = GML_BYTES(everywhere), .from = {particles}});
    gml_slot totals =
        gml_output(c, gml_recipe(c, &(gml_array_desc){gml_query_count(&scene), .width = 2, .make = pick_queried,
                                                      .args = GML_BYTES(scene.query_step), .from = {all}}));
    uint32_t extent = scene.side * GML_CELL;
    const gml_array *rough =
        gml_recipe(c, &(gml_array_desc){3 * (size_t)scene.count, GML_U8, .make = make_rough_positions,
                                        .args = GML_BYTES(extent), .from = {particles}});
    gml_audit(c, totals,
              &(gml_array_desc){gml_query_count(&scene), .width = 2, .make = query_by_brute_force,
                                .args = GML_BYTES(scene), .from = {particles, rough}},
              (uint64_t)scene.count * scene.frames);
    return totals;
}
