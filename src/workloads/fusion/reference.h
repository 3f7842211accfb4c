/* The two operations of shaders/fusion/rows.glsl on the host, over inputs of GML_RANDOM_REALS. */
#pragma once

#include "case/case.h"

typedef struct gml_rows {
    uint32_t count, columns;
    uint32_t x_seed, residual_seed, gate_seed; /* the weights are one more row of the gate */
    float scale;                               /* of the softmax's input */
} gml_rows;

const gml_array *gml_gated_norm(gml_case *c, gml_rows rows);
const gml_array *gml_softmax(gml_case *c, gml_rows rows);
