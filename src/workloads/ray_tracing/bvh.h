/* A binary bounding volume hierarchy over the forest, split by the surface area heuristic, one triangle to a leaf. */
#pragma once

#include "case/case.h"
#include "workloads/ray_tracing/forest.h"

#include "../../../shaders/ray_tracing/tracing.h"

/* Boxes are a little larger than their triangles, so that a box test in floats never loses a hit. */
typedef struct gml_bvh_node {
    float low[3];
    uint32_t link; /* the pair of its children, or GML_BVH_LEAF and a triangle */
    float high[3];
    uint32_t unused;
} gml_bvh_node;

/* Siblings are tested together, so they lie together. Pair 0 holds the root's children. */
typedef gml_bvh_node gml_bvh_pair[2];

typedef struct gml_bvh {
    gml_bvh_pair *pairs;     /* count - 1, depth first */
    gml_triangle *triangles; /* in the order of the leaves */
    uint32_t count;
} gml_bvh;

/* The forest has at least two triangles. */
const gml_array *gml_bvh_recipe(gml_case *c, gml_forest forest);
/* For a recipe or an inspection whose first source is that array. */
gml_bvh gml_bvh_of(const gml_ingredients *in);

static inline float gml_half_area(const float *low, const float *high) {
    float x = high[0] - low[0];
    float y = high[1] - low[1];
    float z = high[2] - low[2];
    return x * y + y * z + z * x;
}

typedef enum gml_node_format {
    GML_NODES_PADDED,
    GML_NODES_COMPACT,
    GML_NODES_QUANTISED,
    GML_NODES_WIDE
} gml_node_format;
typedef enum gml_node_order {
    GML_DEPTH_FIRST,
    GML_BREADTH_FIRST,
    GML_SHUFFLED_PAIRS,
    GML_SAME_PAGES, /* breadth first, then shuffled within each page */
    GML_SAME_LINES  /* breadth first, then whole cache lines shuffled */
} gml_node_order;

typedef struct gml_tree_inputs {
    gml_slot nodes, triangles;
} gml_tree_inputs;

/* Add a traversal's inputs to the case, and the metric node_bytes. nodes.glsl and wide.glsl describe the formats. */
gml_tree_inputs gml_binary_tree_inputs(gml_case *c, const gml_array *bvh, gml_node_format format, gml_node_order order);
gml_tree_inputs gml_wide_tree_inputs(gml_case *c, const gml_array *bvh, gml_node_order order);
