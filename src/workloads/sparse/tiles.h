/* The load-balanced products: every workgroup takes a tile of equally many entries, wherever the rows end. */
#pragma once

#include "workloads/sparse/csr.h"

/* Each dispatches the variant's shader and the pass that adds the carries, and gives the bytes that the format stores.
 */
uint64_t gml_multiply_balanced(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y);
uint64_t gml_multiply_sparse_tuned(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y);
