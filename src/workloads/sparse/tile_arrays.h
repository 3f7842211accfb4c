/* A matrix's entries, cut into tiles of equal length. The last tile is filled up with zeros. */
#pragma once

#include "workloads/sparse/csr.h"

typedef struct gml_sparse_tiling {
    uint32_t threads, per_thread;
    uint32_t short_columns; /* 16 bits each, counted from the tile's lowest */
} gml_sparse_tiling;

static inline uint32_t gml_sparse_tile_entries(gml_sparse_tiling t) { return t.threads * t.per_thread; }

static inline uint32_t gml_sparse_tile_count(const gml_csr *csr, gml_sparse_tiling t) {
    return (uint32_t)gml_ceil_div(csr->entries, gml_sparse_tile_entries(t));
}

/* Two words a tile: the row of its first entry, and its lowest column. One more tile ends the list. */
const gml_array *gml_sparse_tiles(gml_case *c, const gml_csr *csr, gml_sparse_tiling t);
/* A word a thread: which of its entries end a row, and above those 16 bits how many rows end before it in the tile. */
const gml_array *gml_row_ends(gml_case *c, const gml_csr *csr, gml_sparse_tiling t);
/* A thread's entries are adjacent in the matrix, but its vectors are interleaved with those of the other threads. */
const gml_array *gml_interleaved_columns(gml_case *c, const gml_csr *csr, gml_sparse_tiling t);
const gml_array *gml_interleaved_values(gml_case *c, const gml_csr *csr, gml_sparse_tiling t);
