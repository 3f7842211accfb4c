/* A radix sort from the top, over the bits in which a range's keys differ. Equal rows cost one pass a column. */
#include "base/parallel.h"
#include "verify/compare/rows.h"

#include <string.h>

#define BUCKETS 256
#define FEW_ROWS 24

typedef struct range {
    gml_rows rows;
    uint64_t *spare;
    size_t column; /* the rows are equal in those before it */
} range;

typedef struct split {
    range whole;
    uint32_t ends[BUCKETS];
    size_t most_for_one_thread;
} split;

static void sort_range(range all, bool on_all_threads);

static bool comes_before(const uint64_t *a, const uint64_t *b, size_t column, size_t width) {
    while (column + 1 < width && a[column] == b[column])
        column++;
    return a[column] < b[column];
}

static void insertion_sort(const range *all) {
    size_t width = all->rows.width;
    for (size_t i = 1; i < all->rows.count; i++)
        for (uint64_t *row = gml_row(&all->rows, i);
             row > all->rows.keys && comes_before(row, row - width, all->column, width); row -= width)
            gml_swap_rows(row, row - width, width);
}

static range bucket_of(const split *parts, size_t bucket) {
    const range *whole = &parts->whole;
    size_t start = bucket ? parts->ends[bucket - 1] : 0;
    return (range){{gml_row(&whole->rows, start), parts->ends[bucket] - start, whole->rows.width},
                   whole->spare + start * whole->rows.width,
                   whole->column};
}

static void sort_small_buckets(void *context, size_t first, size_t count) {
    const split *parts = context;
    for (size_t bucket = first; bucket < first + count; bucket++) {
        range part = bucket_of(parts, bucket);
        if (part.rows.count > 1 && part.rows.count <= parts->most_for_one_thread)
            sort_range(part, false);
    }
}

static void distribute(split *parts, uint64_t lowest, uint64_t highest) {
    const range *all = &parts->whole;
    size_t width = all->rows.width;
    unsigned shift = 0;
    while ((highest - lowest) >> shift >= BUCKETS)
        shift++;
    for (size_t i = 0; i < all->rows.count; i++)
        parts->ends[(gml_row(&all->rows, i)[all->column] - lowest) >> shift]++;
    for (uint32_t bucket = 0, start = 0; bucket < BUCKETS; bucket++) {
        uint32_t count = parts->ends[bucket];
        parts->ends[bucket] = start;
        start += count;
    }
    for (size_t i = 0; i < all->rows.count; i++) {
        const uint64_t *row = gml_row(&all->rows, i);
        uint64_t *to = all->spare + parts->ends[(row[all->column] - lowest) >> shift]++ * width;
        for (size_t c = 0; c < width; c++)
            to[c] = row[c];
    }
    memcpy(all->rows.keys, all->spare, all->rows.count * width * sizeof *all->spare);
}

static void sort_range(range all, bool on_all_threads) {
    if (all.rows.count <= FEW_ROWS) {
        insertion_sort(&all);
        return;
    }
    uint64_t lowest = 0;
    uint64_t highest = 0;
    for (;; all.column++) {
        if (all.column == all.rows.width)
            return;
        lowest = highest = all.rows.keys[all.column];
        for (size_t i = 1; i < all.rows.count; i++) {
            lowest = GML_MIN(lowest, gml_row(&all.rows, i)[all.column]);
            highest = GML_MAX(highest, gml_row(&all.rows, i)[all.column]);
        }
        if (lowest < highest)
            break;
    }
    split parts = {all, .most_for_one_thread = SIZE_MAX};
    distribute(&parts, lowest, highest);
    if (!on_all_threads || all.rows.count <= GML_FEW_RECORDS) {
        sort_small_buckets(&parts, 0, BUCKETS);
        return;
    }
    parts.most_for_one_thread = GML_MAX(GML_FEW_RECORDS, all.rows.count / 2);
    gml_parallel_for(BUCKETS, 1, sort_small_buckets, &parts);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        if (bucket_of(&parts, bucket).rows.count > parts.most_for_one_thread)
            sort_range(bucket_of(&parts, bucket), true);
}

void gml_rows_sort(const gml_rows *rows, uint64_t *spare) { sort_range((range){*rows, spare}, true); }
