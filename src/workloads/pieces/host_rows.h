/* A CPU variant that makes a matrix in bands of rows, on one thread or on all. */
#pragma once

#include "case/case.h"

typedef struct gml_band {
    void *const *slots;
    size_t rows, columns; /* of the whole result */
    size_t first, end;    /* the rows to make */
} gml_band;

typedef struct gml_host_rows_desc {
    void (*make)(const gml_band *band);
    gml_slot slots[3];
    size_t rows, columns;
    size_t band_rows; /* the fewest that suit `make` */
    size_t row_cost;  /* operations, to judge how many rows are worth waking a thread for */
    bool all_threads;
} gml_host_rows_desc;

void gml_host_rows(gml_case *c, const gml_host_rows_desc *desc);
