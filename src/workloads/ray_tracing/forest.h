/* A scene of triangles inside the unit cube, y up: half of them are hills, the others the leaves of trees. */
#pragma once

#include <stdint.h>

/* As the shaders read it: the fourth float of a corner is padding. */
typedef struct gml_triangle {
    float corners[3][4];
} gml_triangle;

typedef struct gml_forest {
    uint32_t triangles, seed;
} gml_forest;

gml_triangle gml_forest_triangle(gml_forest forest, uint32_t index);
float gml_forest_ground(gml_forest forest, float x, float z);
