/* A sparse matrix in compressed rows, from which the other formats are made, and its product with the vector. */
#pragma once

#include "case/case.h"
#include "workloads/sparse/pattern.h"

#define GML_SLICE_ROWS 32

typedef struct gml_csr {
    gml_sparse pattern;
    uint64_t entries;
    uint32_t longest_row;
    uint64_t sliced_entries; /* with each slice of rows padded to its longest */
    const gml_array *starts; /* of each row, and the end of the last */
    const gml_array *columns, *values, *x, *product;
} gml_csr;

/* Walks the rows' lengths, since the sizes of the arrays depend on them. */
gml_csr gml_csr_of(gml_case *c, gml_sparse pattern);

/* The last of `count` rising starts that is not past `entry`. */
uint32_t gml_row_holding(const uint32_t *starts, size_t count, size_t entry);
