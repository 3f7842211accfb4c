/* An image's worth of rays into the forest, and the check of their hits. */
#pragma once

#include "workloads/ray_tracing/closest_hit.h"

typedef enum gml_ray_kind {
    GML_RAYS_COHERENT, /* from a camera */
    GML_RAYS_BOUNCE,   /* from what each pixel sees, in a random upward direction */
    GML_RAYS_RANDOM,   /* from anywhere among the trees, in any direction */
    GML_RAYS_SKY       /* away from the scene: only the ray and its miss are moved */
} gml_ray_kind;

typedef struct gml_ray_set {
    gml_forest forest;
    uint32_t kind, seed;
    uint32_t width, height;
} gml_ray_set;

/* A gml_ray for each pixel. */
const gml_array *gml_ray_records(gml_case *c, const gml_array *bvh, gml_ray_set set);
/* gml_certain_distance for each of those. */
const gml_array *gml_certain_distances(gml_case *c, const gml_array *bvh, const gml_array *rays);

/* Rays and hits are stored in blocks, each of which holds one field of all its records, then the next field. A block
   of 1 is an array of structures, and a block of all is a structure of arrays. It divides the number of rays. */
const gml_array *gml_rays_in_blocks(gml_case *c, const gml_array *bvh, gml_ray_set set, uint32_t block);

/* Judges every hit against a traversal on the CPU, and 256 of them against brute force; in a small scene, all. */
void gml_check_hits(gml_case *c, const gml_array *bvh, gml_ray_set set, uint32_t block, gml_slot hits);
