/* The tile shapes of the tuned matrix product. */
#pragma once

#include "case/case.h"

/* Dispatches it on the two operands and the result, and reports its loads per element. */
void gml_matrix_multiply_tuned(gml_case *c, uint32_t n, const gml_slot slots[3]);
/* The model: words that threads load for one element of a product, from global memory and from shared memory. */
void gml_model_matrix_loads(gml_case *c, double global, double shared);
