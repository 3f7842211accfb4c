/* The shapes of images, and how a binding sees one. An extent has 0 for the sides that the image lacks. */
#pragma once

#include "base/numbers.h"

#include <stdbool.h>

#define GML_CUBE_FACES 6

static inline uint32_t gml_image_dimensions(const uint32_t extent[3]) {
    return !!extent[0] + !!extent[1] + !!extent[2];
}

static inline uint64_t gml_image_texels(const uint32_t extent[3], uint32_t layers) {
    return (uint64_t)extent[0] * GML_MAX(extent[1], 1) * GML_MAX(extent[2], 1) * GML_MAX(layers, 1);
}

static inline uint32_t gml_mip_side(uint32_t side, uint32_t mip) { return GML_MAX(side >> mip, (uint32_t)(side > 0)); }

static inline bool gml_can_be_cube(const uint32_t extent[3], uint32_t layers) {
    return extent[0] == extent[1] && layers && layers % GML_CUBE_FACES == 0;
}

typedef enum gml_border { GML_BORDER_CLAMP, GML_BORDER_WRAP, GML_BORDER_ZERO, GML_BORDER_MIRROR } gml_border;

/* These two flags, and above them a gml_border. */
typedef uint8_t gml_sampler;
enum { GML_SAMPLER_FILTERS = 1, GML_SAMPLER_BLENDS_MIPS = 2 };
#define GML_SAMPLER_COUNT 16ULL

static inline gml_sampler gml_sampler_of(bool filters, bool blends_mips, gml_border border) {
    return (gml_sampler)(filters * GML_SAMPLER_FILTERS + blends_mips * GML_SAMPLER_BLENDS_MIPS + 4 * border);
}

static inline gml_border gml_sampler_border(gml_sampler sampler) { return (gml_border)(sampler / 4); }

/* It has no padding, since it becomes a key. */
typedef struct gml_image_use {
    uint16_t first_layer;
    uint8_t mips;        /* that are sampled; 0 for all from the bound one on */
    gml_sampler sampler; /* of a binding that is only a sampler */
} gml_image_use;
