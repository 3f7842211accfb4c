/* The operands of the matrix experiments, and the checks of their sum and product. Elements are whole numbers from -32
   to 31, so up to GML_MATRIX_MAX_N every partial sum is exact in f32, in any order. */
#pragma once

#include "case/case.h"

#define GML_MATRIX_MAX_N 16384

typedef struct gml_matrices {
    uint32_t n, seeds[2];
    uint32_t type;        /* GML_I32 or GML_F32; or GML_F16, whose product is f32 */
    uint32_t side;        /* as stored: n, or more with rows and columns of zeros */
    uint32_t b_by_column; /* the second operand is stored transposed */
} gml_matrices;

/* Gives the two operands and the result, of which every element is judged. Skips the case if they are past its size. */
void gml_matrix_resources(gml_case *c, gml_matrices m, bool multiply, gml_placement placement, gml_slot slots[3]);
