/* The CPU variants of the matrix experiments: portable C that compilers vectorise, not a tuned BLAS. */
#pragma once

#include "workloads/matrix/data.h"

/* The slots are the two operands and the result. */
void gml_matrix_on_cpu(gml_case *c, gml_matrices m, bool multiply, bool all_threads, const gml_slot slots[3]);
