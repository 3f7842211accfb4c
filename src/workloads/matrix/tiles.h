/* The tile shapes of the tuned matrix product. */
#pragma once

#include "case/case.h"

/* Dispatches it on the two operands and the result, and reports its loads per element. */
void gml_matrix_multiply_tuned(gml_case *c, uint32_t n, const gml_slot slots[3]);
