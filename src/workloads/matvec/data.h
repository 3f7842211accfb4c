/* A matrix of weights that f16, 8 and 4 bits all hold exactly, so that every format has the same product. */
#pragma once

#include "case/case.h"

#define GML_BLOCK_WEIGHTS 32

/* A row is padded to whole blocks, which meet activations of 0. */
typedef struct gml_weights {
    uint32_t rows, columns, seed;
} gml_weights;

static inline uint32_t gml_row_blocks(gml_weights w) { return (uint32_t)gml_ceil_div(w.columns, GML_BLOCK_WEIGHTS); }

/* Row by row, each block after its scale. */
const gml_array *gml_weights_inline(gml_case *c, gml_weights w, uint32_t bits);
/* In tiles of `tile_rows` rows, which alternate word by word and scale by scale. The last tile is filled up. */
const gml_array *gml_weight_words(gml_case *c, gml_weights w, uint32_t bits, uint32_t tile_rows);
const gml_array *gml_weight_scales(gml_case *c, gml_weights w, uint32_t bits, uint32_t tile_rows);

const gml_array *gml_activations(gml_case *c, gml_weights w);
/* With the activations as they are, or rounded to 8 bits with a scale for each 32. */
const gml_array *gml_matvec_product(gml_case *c, gml_weights w, bool integer_activations);
