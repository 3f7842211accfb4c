/* The operands of the matrix experiments, and the checks of their sum and product. Elements are whole numbers from -32
   to 31, so up to GML_MATRIX_MAX_N every partial sum is exact in f32, in any order. */
#pragma once

#include "case/case.h"

#define GML_MATRIX_MAX_N 16384

typedef struct gml_matrices {
    uint32_t n, seeds[2];
    uint32_t type; /* GML_I32 or GML_F32 */
} gml_matrices;

const gml_array *gml_matrix_operand(gml_case *c, gml_matrices m, size_t which);
const gml_array *gml_matrix_sum(gml_case *c, gml_matrices m);
/* Judges every element of `product` in O(n^2) time. */
void gml_matrix_check_product(gml_case *c, gml_matrices m, gml_slot product);
