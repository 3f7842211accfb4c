/* An open world: objects with bounding spheres on hilly ground, and a camera that sees a chosen share of them.
   Coordinates and radii are whole numbers and normals are multiples of 1/128, so a distance to a plane is exact in a
   float, in any order of operations. No rounding can change whether an object is visible. */
#pragma once

#include "case/case.h"

typedef struct gml_world {
    uint32_t count, seed;
    uint32_t shuffled; /* else the objects are stored along a Z-curve over the ground */
} gml_world;

/* As shaders/include/sphere.glsl reads it. */
typedef struct gml_object {
    float centre[3];
    uint32_t shape; /* the radius in the low half; in the high half, a model, of which low ones are commoner */
} gml_object;

/* Planes as (normal, offset), with the normals pointing inwards. */
typedef struct gml_frustum {
    float planes[6][4];
} gml_frustum;

/* The size holds the objects. `order` is spatial or shuffled. */
gml_world gml_world_for(gml_case *c);
const gml_array *gml_world_objects(gml_case *c, gml_world world);
gml_object gml_world_object(const gml_world *world, uint32_t index);
/* Sees about `visible_percent` of the objects. */
gml_frustum gml_world_view(gml_case *c, gml_world world);
bool gml_frustum_sees(const gml_frustum *frustum, gml_object object);

static inline float gml_object_radius(gml_object object) { return (float)(object.shape & 0xffff); }
