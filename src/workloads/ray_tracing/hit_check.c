/* Judges the device's hits. closest_hit.h says what counts as right. */
#include "workloads/ray_tracing/rays.h"

#include "workloads/pieces/shares.h"

#include <string.h>

#define SPOT_CHECKS 256
#define HIT_WORDS (sizeof(gml_hit) / 4)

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

static const char *fault_by_traversal(const gml_inspection *inspection, size_t ray) {
    return fault_of(inspection, ray, ((const float *)inspection->in.from[2])[ray]);
}

static bool hit_is_closest(const void *inspection, size_t ray) { return !fault_by_traversal(inspection, ray); }

static bool hits_are_closest(const gml_inspection *inspection) {
    const size_t rays = inspection->in.from_count[2];
    size_t ray = gml_first_failure(rays, hit_is_closest, inspection);
    if (ray < rays)
        return GML_FAIL(inspection->error, "ray %zu %s", ray, fault_by_traversal(inspection, ray));
    const spot_check *spots = inspection->in.from[3];
    for (size_t i = 0; i < SPOT_CHECKS; i++) {
        const char *fault = fault_of(inspection, spots[i].ray, spots[i].certain_distance);
        if (fault)
            return GML_FAIL(inspection->error, "by brute force, ray %u %s", spots[i].ray, fault);
    }
    return true;
}

void gml_check_hits(gml_case *c, const gml_array *bvh, gml_ray_set set, uint32_t block, gml_slot hits) {
    const gml_array *rays = gml_ray_records(c, bvh, set);
    const gml_array *distances = gml_certain_distances(c, bvh, rays);
    const gml_array *spots = gml_recipe(c, &(gml_array_desc){SPOT_CHECKS, .width = 2, .make = make_spot_checks,
                                                             .args = GML_BYTES(set.seed), .from = {bvh, rays}});
    gml_inspect(c, &(gml_inspect_desc){
                       hits_are_closest, GML_CHECK_TOLERANCE, {hits}, GML_BYTES(block), {bvh, rays, distances, spots}});
}
