#include "output/grid.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gml_grid_column *gml_grid_column_named(gml_grid *grid, const char *heading, bool left_aligned) {
    for (size_t i = 0; i < grid->column_count; i++)
        if (strcmp(grid->columns[i].heading, heading) == 0)
            return &grid->columns[i];
    gml_grid_column *column = GML_APPEND(&grid->arena, grid->columns, grid->column_count);
    *column = (gml_grid_column){gml_arena_format(&grid->arena, "%s", heading), left_aligned,
                                gml_arena_allocate(&grid->arena, grid->rows, sizeof(const char *))};
    return column;
}

const char *gml_grid_text(gml_grid *grid, const char *text) {
    char *copy = gml_arena_allocate(&grid->arena, 2 * strlen(text) + 1, 1);
    for (char *at = copy; *text; *at++ = *text++)
        if (grid->as_markdown && strchr("\\`*_[]<>|&~$!#:@", *text))
            *at++ = '\\';
    gml_make_printable(copy);
    return copy;
}

void gml_grid_set(gml_grid *grid, size_t row, const char *heading, const char *text) {
    const char *cell = gml_grid_text(grid, text);
    gml_grid_column_named(grid, heading, false)->cells[row] = *cell ? cell : NULL;
}

static int letters(const char *text) {
    int count = 0;
    for (; text && *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static void print_row(const gml_grid *grid, const int *widths, const size_t *row) {
    gml_text line = {0};
    for (size_t i = 0; i < grid->column_count; i++) {
        const gml_grid_column *column = &grid->columns[i];
        const char *text = row ? column->cells[*row] : column->heading;
        int padding = widths[i] - letters(text);
        if (widths[i])
            gml_text_append(&line, "%s%*s%s%*s", grid->as_markdown ? " | " : "  ", column->left_aligned ? 0 : padding,
                            "", text ? text : "", column->left_aligned ? padding : 0, "");
    }
    while (line.length && line.data[line.length - 1] == ' ')
        line.length--;
    if (line.length)
        printf("%.*s%s\n", (int)line.length - grid->as_markdown, line.data + grid->as_markdown,
               grid->as_markdown ? " |" : "");
    free(line.data);
}

void gml_grid_print(gml_grid *grid) {
    int *widths = gml_arena_allocate(&grid->arena, grid->column_count, sizeof *widths);
    for (size_t i = 0; i < grid->column_count; i++) {
        for (size_t row = 0; row < grid->rows; row++)
            widths[i] = GML_MAX(widths[i], letters(grid->columns[i].cells[row]));
        if (widths[i])
            widths[i] = GML_MAX(widths[i], letters(grid->columns[i].heading));
    }
    print_row(grid, widths, NULL);
    for (size_t i = 0; grid->as_markdown && i < grid->column_count; i++)
        if (widths[i])
            printf(grid->columns[i].left_aligned ? "|---" : "|--:");
    printf("%s", grid->as_markdown ? "|\n" : "");
    for (size_t row = 0; row < grid->rows; row++)
        print_row(grid, widths, &row);
    gml_arena_free(&grid->arena);
}
