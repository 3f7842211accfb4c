#include "workloads/ray_tracing/closest_hit.h"

#include <math.h>

/* Of a triple product in floats, as a share of the product of the three lengths. */
#define ROUNDING (16 * 0x1p-24)

typedef struct vector {
    double x, y, z;
} vector;

static inline vector between(const float *from, const float *to) {
    return (vector){(double)to[0] - from[0], (double)to[1] - from[1], (double)to[2] - from[2]};
}
static inline double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct crossing {
    double distance, u, v;
    double distance_error, error; /* how far floats may be off, in the distance and in u and v */
} crossing;

/* Where a ray of unit length crosses a triangle's plane. With `only_inside`, false unless that is in the triangle. */
static inline bool cross_plane(const gml_ray *ray, const gml_triangle *triangle, bool only_inside, crossing *at) {
    const vector direction = {ray->direction[0], ray->direction[1], ray->direction[2]};
    vector to_u = between(triangle->corners[0], triangle->corners[1]);
    vector to_v = between(triangle->corners[0], triangle->corners[2]);
    vector offset = between(triangle->corners[0], ray->origin);
    vector across = cross(direction, to_v);
    double determinant = dot(to_u, across);
    double u = dot(offset, across);
    if (determinant == 0 || (only_inside && fabs(2 * u - determinant) > fabs(determinant)))
        return false;
    vector up = cross(offset, to_u);
    *at = (crossing){dot(to_v, up) / determinant, u / determinant, dot(direction, up) / determinant};
    double edge = sqrt(fmax(dot(to_u, to_u), dot(to_v, to_v)));
    at->error = ROUNDING * (sqrt(dot(offset, offset)) + edge) * edge / fabs(determinant);
    at->distance_error = 2 * at->error * edge;
    return true;
}

/* By this many times the rounding error: 1 for certain, -1 for possible. */
static bool lies_inside(const gml_ray *ray, const crossing *at, double errors) {
    double margin = errors * at->error;
    return at->u >= margin && at->v >= margin && at->u + at->v <= 1 - 2 * margin &&
           at->distance >= ray->start + errors * at->distance_error &&
           at->distance <= ray->end - errors * at->distance_error;
}

static inline double nearer(const gml_ray *ray, const gml_triangle *triangle, double nearest) {
    crossing at;
    bool certain = cross_plane(ray, triangle, true, &at) && lies_inside(ray, &at, 1);
    return certain ? fmin(nearest, at.distance + at.distance_error) : nearest;
}

float gml_certain_distance_by_brute_force(const gml_bvh *bvh, const gml_ray *ray) {
    double nearest = ray->end;
    for (uint32_t i = 0; i < bvh->count; i++)
        nearest = nearer(ray, &bvh->triangles[i], nearest);
    return (float)nearest;
}

/* Where the ray enters the box, or infinity. */
static inline double entry(const gml_ray *ray, const double *inverse, const gml_bvh_node *node) {
    double in = 0;
    double out = INFINITY;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = (node->low[axis] - ray->origin[axis]) * inverse[axis];
        double high = (node->high[axis] - ray->origin[axis]) * inverse[axis];
        double first = low < high ? low : high;
        double last = low > high ? low : high;
        in = GML_MAX(in, first);
        out = GML_MIN(out, last);
    }
    return in <= out ? in : INFINITY;
}

float gml_certain_distance(const gml_bvh *bvh, const gml_ray *ray) {
    double inverse[3];
    for (size_t axis = 0; axis < 3; axis++)
        inverse[axis] = ray->direction[axis] == 0 ? 1e30 : 1.0 / ray->direction[axis];
    struct {
        double entry;
        uint32_t link;
    } waiting[GML_BVH_DEPTH + 1] = {{0}};
    double nearest = ray->end;
    for (size_t height = 1; height;) {
        uint32_t link = waiting[--height].link;
        if (waiting[height].entry > nearest)
            continue;
        if (link & GML_BVH_LEAF) {
            nearest = nearer(ray, &bvh->triangles[link & ~GML_BVH_LEAF], nearest);
            continue;
        }
        const gml_bvh_node *pair = bvh->pairs[link];
        const double entries[2] = {entry(ray, inverse, &pair[0]), entry(ray, inverse, &pair[1])};
        for (size_t k = 0, side = entries[1] > entries[0]; k < 2; k++, side ^= 1) { /* the nearer one on top */
            waiting[height].entry = entries[side];
            waiting[height].link = pair[side].link;
            height += entries[side] <= nearest;
        }
    }
    return (float)nearest;
}

const char *gml_hit_fault(const gml_bvh *bvh, const gml_ray *ray, gml_hit hit, float certain_distance) {
    crossing at;
    if (hit.triangle == GML_NO_TRIANGLE) {
        if (hit.distance != ray->end || hit.u != 0 || hit.v != 0)
            return "misses, but does not say so in every field";
    } else if (hit.triangle >= bvh->count) {
        return "names no triangle of the scene";
    } else if (!cross_plane(ray, &bvh->triangles[hit.triangle], false, &at) || !lies_inside(ray, &at, -1)) {
        return "names a triangle that it does not touch";
    } else if (!(fabs(hit.distance - at.distance) <= at.distance_error && fabs(hit.u - at.u) <= at.error &&
                 fabs(hit.v - at.v) <= at.error)) {
        return "has the wrong distance or coordinates";
    }
    return hit.distance <= certain_distance ? NULL : "passes through a nearer triangle";
}
