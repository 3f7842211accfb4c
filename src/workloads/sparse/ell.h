/* ELL pads every row to the longest and stores the rows' first entries together, then their second ones, and so on.
   Sliced ELL does that for each slice of rows by itself. Padding is a value of 0 in column 0. */
#pragma once

#include "workloads/sparse/csr.h"

/* Each dispatches the variant's shader, and gives the bytes that the format stores. */
uint64_t gml_multiply_ell(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y);
uint64_t gml_multiply_sliced_ell(gml_case *c, const gml_csr *csr, gml_slot x, gml_slot y);
