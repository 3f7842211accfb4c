/* The CPU's side of ray tracing, in doubles.

   A ray that grazes an edge may hit or miss by rounding, so no single answer can be expected. A hit is `possible` if
   it lies within the float rounding error of a triangle, and `certain` if it lies that far inside. The device's answer
   must be a possible hit, with the right distance and coordinates, and no certain hit may be nearer. */
#pragma once

#include "workloads/ray_tracing/bvh.h"

typedef struct gml_ray {
    float origin[3], start; /* only hits between `start` and `end` count */
    float direction[3], end;
} gml_ray;

typedef struct gml_hit {
    float distance, u, v;
    uint32_t triangle;
} gml_hit;

/* A distance before which the device must find a hit: that of the nearest certain one, else the ray's end. */
float gml_certain_distance(const gml_bvh *bvh, const gml_ray *ray);
/* The same, without the tree. */
float gml_certain_distance_by_brute_force(const gml_bvh *bvh, const gml_ray *ray);

/* What is wrong with the device's answer, or NULL. */
const char *gml_hit_fault(const gml_bvh *bvh, const gml_ray *ray, gml_hit hit, float certain_distance);
