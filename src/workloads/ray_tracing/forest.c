#include "workloads/ray_tracing/forest.h"

#include "base/numbers.h"
#include "base/random.h"

#include <math.h>

#define TREE_LEAVES 256

float gml_forest_ground(gml_forest forest, float x, float z) {
    float phase = 3 * gml_random_real(forest.seed, 0);
    return 0.1F + 0.06F * sinf(7 * x + phase) * sinf(5 * z - phase) + 0.015F * sinf(23 * x + 17 * z) +
           0.003F * sinf(71 * x - 97 * z);
}

/* Two triangles to each cell of a grid. */
static gml_triangle ground_triangle(gml_forest forest, uint32_t side, uint32_t index) {
    static const uint32_t steps[2][3][2] = {{{0, 0}, {1, 0}, {0, 1}}, {{1, 1}, {0, 1}, {1, 0}}};
    gml_triangle triangle = {0};
    for (size_t k = 0; k < 3; k++) {
        uint32_t column = index / 2 % side + steps[index % 2][k][0];
        uint32_t row = index / 2 / side + steps[index % 2][k][1];
        float *corner = triangle.corners[k];
        corner[0] = 0.01F + 0.98F * (float)column / (float)side;
        corner[2] = 0.01F + 0.98F * (float)row / (float)side;
        corner[1] = gml_forest_ground(forest, corner[0], corner[2]);
    }
    return triangle;
}

/* More trees are smaller, so that they shade the same share of the ground at any size. */
static gml_triangle leaf_triangle(gml_forest forest, uint32_t leaves, uint32_t index) {
    float crown = fminf(0.3F / sqrtf((float)gml_ceil_div(leaves, TREE_LEAVES)), 0.08F);
    uint32_t tree_seed = gml_random_bits(forest.seed, 1 + index / TREE_LEAVES);
    uint32_t leaf_seed = gml_random_bits(tree_seed, 2 + index % TREE_LEAVES);
    float reach = 0.49F - 1.3F * crown;
    float trunk[3] = {0.5F + reach * gml_random_real(tree_seed, 0), 0, 0.5F + reach * gml_random_real(tree_seed, 1)};
    trunk[1] = gml_forest_ground(forest, trunk[0], trunk[2]) + 2.5F * crown;
    /* A cone: the higher a leaf, the nearer the trunk. */
    float height = gml_random_real(leaf_seed, 1);
    float width = 0.55F - 0.45F * height;
    const float place[3] = {width * gml_random_real(leaf_seed, 0), 1.5F * height,
                            width * gml_random_real(leaf_seed, 2)};
    gml_triangle triangle = {0};
    for (uint32_t k = 0; k < 3; k++)
        for (uint32_t axis = 0; axis < 3; axis++)
            triangle.corners[k][axis] =
                trunk[axis] + crown * (place[axis] + 0.25F * gml_random_real(leaf_seed, 3 + 3 * k + axis));
    return triangle;
}

gml_triangle gml_forest_triangle(gml_forest forest, uint32_t index) {
    uint32_t side = (uint32_t)(sqrt(forest.triangles) / 2);
    uint32_t ground = 2 * side * side;
    return index < ground ? ground_triangle(forest, side, index)
                          : leaf_triangle(forest, forest.triangles - ground, index - ground);
}
