/* Text in aligned columns. A column with no cell below its heading is left out. */
#pragma once

#include "base/arena.h"

typedef struct gml_grid_column {
    const char *heading;
    bool left_aligned;
    const char **cells; /* by row; NULL is empty */
} gml_grid_column;

/* Set the first two, and zero the rest. */
typedef struct gml_grid {
    size_t rows;
    bool as_markdown;
    gml_arena arena;
    gml_grid_column *columns;
    size_t column_count;
} gml_grid;

/* Columns stand in the order of their first mention. */
gml_grid_column *gml_grid_column_named(gml_grid *grid, const char *heading, bool left_aligned);
void gml_grid_set(gml_grid *grid, size_t row, const char *heading, const char *text);
/* A copy that is safe to print in the grid's form, and lives as long as the grid. */
const char *gml_grid_text(gml_grid *grid, const char *text);
/* To standard output, without empty rows. Frees the grid. */
void gml_grid_print(gml_grid *grid);
