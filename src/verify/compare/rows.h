/* Private to the comparer: the records of an unordered output as rows of keys, a column for each checked scalar. */
#pragma once

#include "verify/compare/fields.h"

#define GML_MAX_COLUMNS (4 * GML_MAX_FIELDS)
#define GML_NO_ROW UINT32_MAX

typedef struct gml_column {
    uint32_t field, component;
    gml_type type;
    gml_bound bound;
} gml_column;

/* Those that must match exactly come first, so that rounding cannot reorder records that have a key. */
typedef struct gml_columns {
    gml_column each[GML_MAX_COLUMNS];
    uint32_t count, exact_count;
} gml_columns;

typedef struct gml_rows {
    uint64_t *keys;
    size_t count, width;
} gml_rows;

static inline uint64_t *gml_row(const gml_rows *rows, size_t index) { return rows->keys + index * rows->width; }

static inline bool gml_column_passes(const gml_column *column, uint64_t got, uint64_t want) {
    double error = 0;
    return got == want || gml_key_passes(column->type, &column->bound, got, want, &error);
}

/* The first column in which `got` fails, or the number of columns. */
static inline uint32_t gml_failing_column(const gml_columns *columns, const uint64_t *got, const uint64_t *want) {
    uint32_t c = 0;
    while (c < columns->count && gml_column_passes(&columns->each[c], got[c], want[c]))
        c++;
    return c;
}

static inline void gml_swap_rows(uint64_t *a, uint64_t *b, size_t width) {
    for (size_t c = 0; c < width; c++) {
        uint64_t kept = a[c];
        a[c] = b[c];
        b[c] = kept;
    }
}

/* By the first column, then the second, and so on. `spare` has room for as many keys. */
void gml_rows_sort(const gml_rows *rows, uint64_t *spare);

/* A k-d tree of a reference's rows, from which a row that matches can be taken. */
typedef struct gml_row_tree gml_row_tree;
/* Of the rows whose `owners` are GML_NO_ROW, or of all without `owners`. NULL if memory is short. */
gml_row_tree *gml_row_tree_create(const gml_columns *columns, const gml_rows *want, const uint32_t *owners);
void gml_row_tree_destroy(gml_row_tree *tree);
/* Removes a row against which `got` passes, and gives its index, or GML_NO_ROW. */
uint32_t gml_row_tree_take(gml_row_tree *tree, const uint64_t *got);
void gml_row_tree_put_all_back(gml_row_tree *tree);

/* Which row of `got` goes with which of `want`. GML_NO_ROW stands for none. */
typedef struct gml_matching {
    const gml_columns *columns;
    gml_rows got, want;
    uint32_t *partners, *owners; /* of each row of `got`, and of `want` */
} gml_matching;

/* Extends the matching to every row of `got`, or until it is clear that none does, and then gives a row that is left
   over in `*left_over`. False if memory is short. */
bool gml_matching_complete(gml_matching *matching, uint32_t *left_over);
