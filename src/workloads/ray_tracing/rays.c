#include "workloads/ray_tracing/rays.h"

#include <math.h>
#include <string.h>

#define BRUTE_FORCE_TESTS (1ULL << 24)
#define RAY_WORDS (sizeof(gml_ray) / 4)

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

const gml_array *gml_certain_distances(gml_case *c, const gml_array *bvh, const gml_array *rays) {
    return gml_recipe(
        c, &(gml_array_desc){rays->desc.count, GML_F32, .make = make_certain_distances, .from = {bvh, rays}});
}

const gml_array *gml_ray_records(gml_case *c, const gml_array *bvh, gml_ray_set set) {
    gml_array_desc rays = {ray_count(&set), GML_F32, RAY_WORDS, .make = make_rays, .args = GML_BYTES(set)};
    if (set.kind == GML_RAYS_BOUNCE) {
        set.kind = GML_RAYS_COHERENT;
        rays.from[0] = gml_certain_distances(c, bvh, gml_recipe(c, &rays));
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
                                           .args = GML_BYTES(block), .from = {gml_ray_records(c, bvh, set)}});
}
