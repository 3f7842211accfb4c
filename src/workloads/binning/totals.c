/* What the queries must find, worked out twice: for all of them by splatting, for some by brute force. */
#include "workloads/binning/particles.h"

#include "base/parallel.h"
#include "workloads/pieces/audit.h"
#include "workloads/pieces/shares.h"

#include <string.h>

#define SIEVE_BLOCK 2048

typedef struct total {
    uint32_t neighbours, mass;
} total;

static void weigh(const gml_particle *p, const uint32_t corner[3], uint32_t times, total *sum) {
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
    const gml_particle *particles = in->from[0];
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

static void weigh_path(const gml_particles *s, const gml_particle *p, const uint32_t corner[3], total *sum) {
    uint32_t extent = s->side * GML_CELL;
    uint32_t frames = gml_particle_moves(p->id, s->moving_percent) ? s->frames : 1;
    for (uint32_t frame = 0; frame < frames; frame++) {
        gml_particle now = *p;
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
            weigh_path(s, (const gml_particle *)in->from[0] + first + (at - flags), corner, &sum);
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

/* A thread writes only to its own band of the grid's layers, so none needs an atomic. The particles come by cell,
   which keeps those writes in the cache however large the grid is. */
typedef struct splatting {
    gml_particles scene;
    const uint32_t *order;
    size_t bands;
    total *totals;
} splatting;

typedef struct band {
    splatting job;
    uint32_t low, high;
} band;

/* Adds a particle to those corners of its cell that lie in the band. */
static inline void splat(const band *own, const gml_particle *p, uint32_t times) {
    uint32_t row = own->job.scene.side + 1;
    uint32_t layer = p->at[2] / GML_CELL;
    for (uint32_t z = GML_MAX(layer, own->low); z < GML_MIN(layer + 2, own->high); z++)
        for (uint32_t i = 0; i < 4; i++) {
            const uint32_t corner[3] = {p->at[0] / GML_CELL + i % 2, p->at[1] / GML_CELL + i / 2, z};
            weigh(p, corner, times, own->job.totals + ((z * row + corner[1]) * row + corner[0]));
        }
}

static void splat_path(const band *own, gml_particle p) {
    const gml_particles *scene = &own->job.scene;
    if (!scene->moving_percent || !gml_particle_moves(p.id, scene->moving_percent)) {
        splat(own, &p, scene->frames);
        return;
    }
    uint32_t extent = scene->side * GML_CELL;
    uint32_t steps[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        steps[axis] = gml_particle_step(p.id, axis, scene->speed, extent) % extent;
    for (uint32_t frame = 0; frame < scene->frames; frame++) {
        splat(own, &p, 1);
        for (size_t axis = 0; axis < 3; axis++) {
            p.at[axis] += steps[axis];
            p.at[axis] -= p.at[axis] >= extent ? extent : 0;
        }
    }
}

static uint32_t first_in_layer(const splatting *job, uint32_t layer) {
    uint32_t low = 0;
    for (uint32_t high = job->scene.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (gml_particle_at(&job->scene, job->order[middle]).at[2] / GML_CELL < layer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void splat_bands(void *context, size_t first, size_t count) {
    const splatting job = *(const splatting *)context;
    const uint32_t side = job.scene.side;
    const band own = {job, (uint32_t)gml_share_start(first, job.bands, side + 1),
                      (uint32_t)gml_share_start(first + count, job.bands, side + 1)};
    /* The layers from which a particle can drift to the band, round the edge of the world too. */
    uint32_t reach =
        (uint32_t)GML_MIN(side, gml_ceil_div((uint64_t)job.scene.speed * (job.scene.frames - 1), GML_CELL));
    for (uint32_t i = 0; i < GML_MIN(side, own.high - own.low + 1 + 2 * reach); i++) {
        uint32_t layer = (2 * side + own.low - 1 - reach + i) % side;
        for (uint32_t at = first_in_layer(&job, layer), end = first_in_layer(&job, layer + 1); at < end; at++)
            splat_path(&own, gml_particle_at(&job.scene, job.order[at]));
    }
}

/* The other way round from the device: each particle goes to its corners. */
static void splat_particles(const gml_ingredients *in, size_t first, size_t count, void *out) {
    (void)first;
    splatting job = {*(const gml_particles *)in->args, in->from[0], gml_parallel_threads(),
                     memset(out, 0, count * sizeof(total))};
    gml_parallel_for(job.bands, 1, splat_bands, &job);
}

static void pick_queried(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((total *)out)[i] = ((const total *)in->from[0])[(first + i) * *(const uint32_t *)in->args];
}

gml_slot gml_particle_totals(gml_case *c, gml_particles scene) {
    const gml_array *particles = gml_particle_array(c, scene, false);
    gml_particles everywhere = scene;
    everywhere.query_step = 1;
    const gml_array *all = gml_recipe(
        c, &(gml_array_desc){gml_query_count(&everywhere), .width = 2, .make = splat_particles, .whole = true,
                             .args = GML_BYTES(everywhere), .from = {gml_particle_order(c, scene)}});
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
