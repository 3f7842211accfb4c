/* Node n holds a range of the rows, and its children 2n and 2n + 1 the halves. A search skips a node whose rows are all
   taken or whose box is out of reach, so many equal rows cost no more than different ones. */
#include "base/os.h"
#include "base/parallel.h"
#include "verify/compare/rows.h"

#include <stdlib.h>
#include <string.h>

#define LEAF_ROWS 16
#define TASKS 64 /* the subtrees that threads build */

typedef struct node {
    size_t number, first, count;
} node;

struct gml_row_tree {
    const gml_columns *columns;
    gml_rows rows; /* a copy, with each row's index as a last column */
    size_t node_count;
    uint64_t *boxes;        /* of each node: the lowest row of keys, then the highest */
    uint32_t *taken_counts; /* of each node */
    uint8_t *split_columns;
    bool *taken;
    node tasks[TASKS];
    size_t task_count;
};

static node child(node parent, bool upper) {
    size_t half = parent.count / 2;
    return upper ? (node){2 * parent.number + 1, parent.first + half, parent.count - half}
                 : (node){2 * parent.number, parent.first, half};
}

static uint64_t *box_of(const gml_row_tree *tree, node at) {
    return tree->boxes + 2 * at.number * tree->columns->count;
}

/* Quickselect: no row of the lower half is then above one of the upper half. */
static void split_at_median(const gml_rows *rows, node at, size_t column) {
    ptrdiff_t low = (ptrdiff_t)at.first;
    ptrdiff_t high = low + (ptrdiff_t)at.count - 1;
    ptrdiff_t middle = low + (ptrdiff_t)(at.count / 2);
    for (uint32_t turn = 1; low < high; turn++) {
        uint64_t pivot = gml_row(rows, low + gml_scale_below(turn * 0x9e3779b9U, (uint32_t)(high - low + 1)))[column];
        ptrdiff_t up = low;
        ptrdiff_t down = high;
        while (up <= down) {
            while (gml_row(rows, up)[column] < pivot)
                up++;
            while (gml_row(rows, down)[column] > pivot)
                down--;
            if (up <= down)
                gml_swap_rows(gml_row(rows, up++), gml_row(rows, down--), rows->width);
        }
        low = down < middle ? up : low;
        high = middle < up ? down : high;
    }
}

/* The columns take turns, but one whose values all pass for each other would separate nothing. */
static uint32_t column_to_split(const gml_row_tree *tree, node at) {
    uint32_t width = tree->columns->count;
    const uint64_t *box = box_of(tree, at);
    uint32_t next = at.number > 1 ? tree->split_columns[at.number / 2] + 1U : 0;
    for (uint32_t turn = 0; turn < width; turn++) {
        uint32_t c = (next + turn) % width;
        if (!gml_column_passes(&tree->columns->each[c], box[c], box[width + c]))
            return c;
    }
    return next < width ? next : 0;
}

static void build(gml_row_tree *tree, node at, bool leaves_tasks) {
    if (leaves_tasks && at.number >= TASKS) {
        tree->tasks[tree->task_count++] = at;
        return;
    }
    uint32_t width = tree->columns->count;
    uint64_t *box = box_of(tree, at);
    memset(box, 0xff, width * sizeof *box);
    memset(box + width, 0, width * sizeof *box);
    for (size_t i = at.first; i < at.first + at.count; i++)
        for (uint32_t c = 0; c < width; c++) {
            box[c] = GML_MIN(box[c], gml_row(&tree->rows, i)[c]);
            box[width + c] = GML_MAX(box[width + c], gml_row(&tree->rows, i)[c]);
        }
    if (at.count <= LEAF_ROWS)
        return;
    tree->split_columns[at.number] = (uint8_t)column_to_split(tree, at);
    split_at_median(&tree->rows, at, tree->split_columns[at.number]);
    build(tree, child(at, false), leaves_tasks);
    build(tree, child(at, true), leaves_tasks);
}

static void build_tasks(void *context, size_t first, size_t count) {
    gml_row_tree *tree = context;
    for (size_t i = first; i < first + count; i++)
        build(tree, tree->tasks[i], false);
}

gml_row_tree *gml_row_tree_create(const gml_columns *columns, const gml_rows *want, const uint32_t *owners) {
    gml_row_tree *tree = gml_allocate(1, sizeof *tree);
    size_t count = 0;
    for (size_t i = 0; i < want->count; i++)
        count += !owners || owners[i] == GML_NO_ROW;
    tree->columns = columns;
    tree->node_count = 4 * gml_ceil_div(count + 1, LEAF_ROWS);
    tree->rows = (gml_rows){gml_os_allocate_large((count + 1) * (want->width + 1) * 8), count, want->width + 1};
    tree->boxes = gml_os_allocate_large(2 * tree->node_count * want->width * 8);
    tree->taken_counts = calloc(tree->node_count, sizeof *tree->taken_counts);
    tree->split_columns = calloc(tree->node_count, 1);
    tree->taken = calloc(count + 1, sizeof *tree->taken);
    if (!tree->rows.keys || !tree->boxes || !tree->taken_counts || !tree->split_columns || !tree->taken) {
        gml_row_tree_destroy(tree);
        return NULL;
    }
    uint64_t *to = tree->rows.keys;
    for (size_t i = 0; i < want->count; i++)
        if (!owners || owners[i] == GML_NO_ROW) {
            memcpy(to, gml_row(want, i), want->width * sizeof *to);
            to[want->width] = i;
            to += tree->rows.width;
        }
    build(tree, (node){1, 0, count}, count > GML_FEW_RECORDS);
    gml_parallel_for(tree->task_count, 1, build_tasks, tree);
    return tree;
}

void gml_row_tree_destroy(gml_row_tree *tree) {
    if (!tree)
        return;
    free(tree->rows.keys);
    free(tree->boxes);
    free(tree->taken_counts);
    free(tree->split_columns);
    free(tree->taken);
    free(tree);
}

/* If the box's nearest side fails, so does all behind it, unless the bound grows faster than the distance. */
static bool is_in_reach(const gml_row_tree *tree, node at, const uint64_t *got) {
    uint32_t width = tree->columns->count;
    const uint64_t *box = box_of(tree, at);
    for (uint32_t c = 0; c < width; c++) {
        const gml_column *column = &tree->columns->each[c];
        uint64_t nearest = GML_MIN(GML_MAX(got[c], box[c]), box[width + c]);
        if (column->bound.relative < 1 && !gml_column_passes(column, got[c], nearest))
            return false;
    }
    return true;
}

static uint32_t take_below(gml_row_tree *tree, node at, const uint64_t *got) {
    if (tree->taken_counts[at.number] == at.count || !is_in_reach(tree, at, got))
        return GML_NO_ROW;
    uint32_t width = tree->columns->count;
    uint32_t found = GML_NO_ROW;
    if (at.count > LEAF_ROWS) {
        uint32_t c = tree->split_columns[at.number];
        bool upper_first = got[c] >= box_of(tree, child(at, true))[c];
        found = take_below(tree, child(at, upper_first), got);
        if (found == GML_NO_ROW)
            found = take_below(tree, child(at, !upper_first), got);
    } else
        for (size_t i = at.first; found == GML_NO_ROW && i < at.first + at.count; i++)
            if (!tree->taken[i] && gml_failing_column(tree->columns, got, gml_row(&tree->rows, i)) == width) {
                tree->taken[i] = true;
                found = (uint32_t)gml_row(&tree->rows, i)[width];
            }
    tree->taken_counts[at.number] += found != GML_NO_ROW;
    return found;
}

uint32_t gml_row_tree_take(gml_row_tree *tree, const uint64_t *got) {
    return take_below(tree, (node){1, 0, tree->rows.count}, got);
}

void gml_row_tree_put_all_back(gml_row_tree *tree) {
    memset(tree->taken_counts, 0, tree->node_count * sizeof *tree->taken_counts);
    memset(tree->taken, 0, tree->rows.count * sizeof *tree->taken);
}
