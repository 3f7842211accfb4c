/* The products by cooperative matrices: their shapes, tiles and order. The slots are the two operands and the result.
 */
#pragma once

#include "case/case.h"

#define GML_TENSOR_SIDE_MULTIPLE 64 /* of every shape, panel and patch, none of which can be loaded in part */

/* Dispatches the variant's shader, in one tiling for all such variants. */
void gml_multiply_cooperative(gml_case *c, uint32_t side, const gml_slot slots[3]);
void gml_multiply_cooperative_tuned(gml_case *c, uint32_t side, const gml_slot slots[3]);
