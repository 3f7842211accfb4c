#include "workloads/pieces/rays.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

#define SPOT_CHECKS 256
#define BRUTE_FORCE_TESTS (1ULL << 24)
#define RAY_WORDS (sizeof(gml_ray) / 4)
#define HIT_WORDS (sizeof(gml_hit) / 4)

static size_t ray_count(const gml_ray_set *set) { return (size_t)set->width * set->height; }

static void aim(gml_ray *ray, float x, float y, float z) {
    float length = sqrtf(x * x + y * y + z * z);
    memcpy(ray->direction, (const float[]){x / length, y / length, z / length}, sizeof ray->direction);
}

/* Evenly over the sphere, or over its upper half. */
static void aim_at_random(gml_ray *ray, uint32_t seed, bool upwards) {
    float y = gml_random_real(seed, 0);
    float angle = 3.14159265F * gml_random_real(seed, 1);
    float level = sqrtf(1 - y * y);
    aim(ray, level * cosf(angle), upwards ? fabsf(y) : y, level * sinf(angle));
}

/* From above one edge of the scene, down at the hills. */
static gml_ray camera_ray(const gml_ray_set *set, size_t pixel) {
    size_t row = pixel / set->width;
    float right = ((float)(pixel % set->width) + 0.5F) / (float)set->width - 0.5F;
    float up = 0.5F - ((float)row + 0.5F) / (float)set->height;
    gml_ray ray = {{0.5F, 0.55F, 0}, .end = GML_RAY_REACH};
    aim(&ray, right, 0.4F * up - 0.66F, 0.4F * up + 0.66F);
    return ray;
}

/* Only bounce rays need `depths`, the distances that the camera sees. */
static gml_ray make_ray(const gml_ray_set *set, const float *depths, size_t pixel) {
    gml_ray ray = camera_ray(set, pixel);
    uint32_t seed = gml_random_bits(set->seed, (uint32_t)pixel);
    if (set->kind == GML_RAYS_SKY) {
        ray.direction[1] = -ray.direction[1];
    } else if (set->kind == GML_RAYS_RANDOM) {
        ray.origin[0] = 0.5F + 0.49F * gml_random_real(seed, 2);
        ray.origin[2] = 0.5F + 0.49F * gml_random_real(seed, 3);
        ray.origin[1] =
            gml_forest_ground(set->forest, ray.origin[0], ray.origin[2]) + 0.012F + 0.01F * gml_random_real(seed, 4);
        aim_at_random(&ray, seed, false);
    } else if (set->kind == GML_RAYS_BOUNCE) {
        float distance = depths[pixel];
        if (distance == ray.end)
            return ray;
        for (size_t axis = 0; axis < 3; axis++)
            ray.origin[axis] += (distance - 1e-4F) * ray.direction[axis]; /* just short of the surface */
        aim_at_random(&ray, seed, true);
    }
    return ray;
}

static void make_rays(const gml_ingredients *in, size_t first, size_t count, void *out) {
    for (size_t i = 0; i < count; i++)
        ((gml_ray *)out)[i] = make_ray(in->args, in->from[0], first + i);
}

static void make_certain_distances(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_bvh bvh = gml_bvh_of(in);
    const gml_ray *rays = in->from[1];
    bool small = (uint64_t)bvh.count * in->from_count[1] <= BRUTE_FORCE_TESTS;
    for (size_t i = 0; i < count; i++)
        ((float *)out)[i] =
            (small ? gml_certain_distance_by_brute_force : gml_certain_distance)(&bvh, &rays[first + i]);
}

static const gml_array *certain_distances(gml_case *c, const gml_array *bvh, const gml_array *rays) {
    return gml_recipe(
        c, &(gml_array_desc){rays->desc.count, GML_F32, .make = make_certain_distances, .from = {bvh, rays}});
}

static const gml_array *ray_records(gml_case *c, const gml_array *bvh, gml_ray_set set) {
    gml_array_desc rays = {ray_count(&set), GML_F32, RAY_WORDS, .make = make_rays, .args = GML_BYTES(set)};
    if (set.kind == GML_RAYS_BOUNCE) {
        set.kind = GML_RAYS_COHERENT;
        rays.from[0] = certain_distances(c, bvh, gml_recipe(c, &rays));
        set.kind = GML_RAYS_BOUNCE;
    }
    return gml_recipe(c, &rays);
}

static void make_blocks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const size_t block = *(const uint32_t *)in->args;
    for (size_t done = 0; done < count;) {
        size_t row = (first + done) / block;
        size_t record = (first + done) % block;
        const float *field = (const float *)in->from[0] + row / RAY_WORDS * block * RAY_WORDS + row % RAY_WORDS;
        for (; record < block && done < count; record++)
            ((float *)out)[done++] = field[record * RAY_WORDS];
    }
}

const gml_array *gml_rays_in_blocks(gml_case *c, const gml_array *bvh, gml_ray_set set, uint32_t block) {
    return gml_recipe(c, &(gml_array_desc){ray_count(&set) * RAY_WORDS, GML_F32, .make = make_blocks,
                                           .args = GML_BYTES(block), .from = {ray_records(c, bvh, set)}});
}

typedef struct spot_check {
    uint32_t ray;
    float certain_distance;
} spot_check;

static void make_spot_checks(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_bvh bvh = gml_bvh_of(in);
    for (size_t i = 0; i < count; i++) {
        uint32_t ray =
            gml_random_bits(*(const uint32_t *)in->args, (uint32_t)(first + i)) % (uint32_t)in->from_count[1];
        ((spot_check *)out)[i] =
            (spot_check){ray, gml_certain_distance_by_brute_force(&bvh, (const gml_ray *)in->from[1] + ray)};
    }
}

static const char *fault_of(const gml_inspection *inspection, size_t ray, float certain_distance) {
    const size_t block = *(const uint32_t *)inspection->in.args;
    const uint32_t *field = (const uint32_t *)inspection->slots[0] + ray / block * block * HIT_WORDS + ray % block;
    const uint32_t words[HIT_WORDS] = {field[0], field[block], field[2 * block], field[3 * block]};
    gml_hit hit;
    memcpy(&hit, words, sizeof hit);
    const gml_bvh bvh = gml_bvh_of(&inspection->in);
    return gml_hit_fault(&bvh, (const gml_ray *)inspection->in.from[1] + ray, hit, certain_distance);
}

enum { SHARES = 256 };

typedef struct judging {
    const gml_inspection *inspection;
    const char *faults[SHARES]; /* the first of each share of the rays */
    size_t rays[SHARES];
} judging;

static void judge_shares(void *context, size_t first, size_t count) {
    judging *job = context;
    const float *certain = job->inspection->in.from[2];
    size_t rays = job->inspection->in.from_count[2];
    for (size_t share = first; share < first + count; share++) {
        size_t ray = share * rays / SHARES;
        const char *fault = NULL;
        for (; !fault && ray < (share + 1) * rays / SHARES; ray++)
            fault = fault_of(job->inspection, ray, certain[ray]);
        job->faults[share] = fault;
        job->rays[share] = ray - 1;
    }
}

static bool hits_are_closest(const gml_inspection *inspection) {
    judging job = {inspection};
    gml_parallel_for(SHARES, 1, judge_shares, &job);
    for (size_t share = 0; share < SHARES; share++)
        if (job.faults[share])
            return GML_FAIL(inspection->error, "ray %zu %s", job.rays[share], job.faults[share]);
    const spot_check *spots = inspection->in.from[3];
    for (size_t i = 0; i < SPOT_CHECKS; i++) {
        const char *fault = fault_of(inspection, spots[i].ray, spots[i].certain_distance);
        if (fault)
            return GML_FAIL(inspection->error, "by brute force, ray %u %s", spots[i].ray, fault);
    }
    return true;
}

void gml_check_hits(gml_case *c, const gml_array *bvh, gml_ray_set set, uint32_t block, gml_slot hits) {
    const gml_array *rays = ray_records(c, bvh, set);
    const gml_array *distances = certain_distances(c, bvh, rays);
    const gml_array *spots = gml_recipe(c, &(gml_array_desc){SPOT_CHECKS, .width = 2, .make = make_spot_checks,
                                                             .args = GML_BYTES(set.seed), .from = {bvh, rays}});
    gml_inspect(c, &(gml_inspect_desc){
                       hits_are_closest, GML_CHECK_TOLERANCE, {hits}, GML_BYTES(block), {bvh, rays, distances, spots}});
}
