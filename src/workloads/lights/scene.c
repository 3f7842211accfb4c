#include "workloads/lights/scene.h"

#include <math.h>

enum { GROUND = 600, CLIFF = 7800, TREE_SPACING = 1024, TREE_ROWS = 10, CROWN = 420, LEAF = 16 };

gml_lit_view gml_lit_view_for(gml_case *c) {
    uint32_t pixels = gml_count(c, sizeof(float));
    uint32_t height = (uint32_t)fmax(1, sqrt(pixels * 9.0 / 16));
    return (gml_lit_view){pixels / height, height, gml_seed(c, 0), GML_CHOICE(c, "scene", "clearing", "forest")};
}

/* Whether a row of flat trees covers (x, y): a trunk and a round crown with gaps between its leaves. */
static bool hits_tree(uint32_t seed, float x, float y) {
    uint32_t across = (uint32_t)(x + 2 * GML_FAR) + seed % TREE_SPACING;
    uint32_t tree = gml_random_bits(seed, across / TREE_SPACING);
    int32_t from_trunk = (int32_t)(across % TREE_SPACING) - CROWN - (int32_t)(tree % (TREE_SPACING - 2 * CROWN));
    int32_t from_crown = (int32_t)y + (int32_t)(tree >> 22);
    if (from_crown > 0 && from_trunk * from_trunk < 30 * 30)
        return true;
    uint32_t leaf = across / LEAF * GML_FAR + (uint32_t)(y + GML_FAR) / LEAF;
    return from_trunk * from_trunk + from_crown * from_crown < CROWN * CROWN && gml_random_bits(tree, leaf) % 3 == 0;
}

static float cast_ray(const gml_lit_view *view, uint32_t column, uint32_t row) {
    float right = gml_lit_slope(view, column, view->width);
    float down = gml_lit_slope(view, row, view->height);
    float behind = down * CLIFF > GROUND ? floorf(GROUND / down) : CLIFF;
    for (uint32_t i = 0; view->forest && i < TREE_ROWS; i++) {
        float z = (float)(1200 + 650 * i);
        if (z < behind && hits_tree(gml_random_bits(view->seed, i), right * z, down * z))
            return z;
    }
    return behind;
}

static void make_depths(const gml_ingredients *in, size_t first, size_t count, void *out) {
    const gml_lit_view *view = in->args;
    for (size_t i = first; i < first + count; i++)
        ((float *)out)[i - first] = cast_ray(view, (uint32_t)(i % view->width), (uint32_t)(i / view->width));
}

const gml_array *gml_lit_depths(gml_case *c, gml_lit_view view) {
    size_t pixels = (size_t)view.width * view.height;
    return gml_recipe(c, &(gml_array_desc){pixels, GML_F32, .make = make_depths, .args = GML_BYTES(view)});
}

/* Evenly over the ground that the camera sees, from there up to the treetops. */
static void make_lights(const gml_ingredients *in, size_t first, size_t count, void *out) {
    uint32_t seed = *(const uint32_t *)in->args;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits[4];
        for (uint32_t k = 0; k < 4; k++)
            bits[k] = gml_random_bits(seed, 4 * (uint32_t)(first + i) + k);
        uint32_t z = 200 + GML_MAX(bits[0] >> 16, bits[0] & 0xffff) * CLIFF / 0x10000;
        ((gml_light *)out)[i] =
            (gml_light){{(float)(bits[1] % (2 * z)) - (float)z, GROUND - (float)(bits[2] % 2000), (float)z},
                        (bits[3] & 0xff0000) | 0x10000 | (200 + bits[3] % 400)};
    }
}

const gml_array *gml_lit_lights(gml_case *c, uint32_t count) {
    uint32_t seed = gml_seed(c, 1);
    return gml_recipe(c, &(gml_array_desc){count, .width = 4, .make = make_lights, .args = GML_BYTES(seed)});
}
