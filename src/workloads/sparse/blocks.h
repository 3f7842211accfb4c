/* Reads x for a matrix whose columns are scattered, with no random access to global memory (Beamer, Asanovic and
   Patterson's propagation blocking). A first pass goes through the entries by blocks of columns, and writes each
   entry's element of x. The entries of one tile and block then lie together, as a run, which the tile reads back. */
#pragma once

#include "workloads/sparse/tile_arrays.h"

#define GML_PLACE_BITS 14 /* enough for the entries of a tile */

typedef struct gml_runs {
    gml_slot copies; /* of x, one for each entry */
    /* A word for each of a tile's entries, in the order of their blocks: the block, and below it the place in the tile.
     */
    gml_slot places;
    gml_slot offsets;      /* for each tile and block: from an entry's number in that order to its copy */
    uint64_t stored_bytes; /* of the first pass's own arrays */
} gml_runs;

/* A block is as much of x as shared memory holds. */
uint32_t gml_column_blocks(const gml_device *device, const gml_csr *csr);
/* Dispatches the first pass. */
gml_runs gml_spread_x(gml_case *c, const gml_csr *csr, gml_sparse_tiling t, gml_slot x);
