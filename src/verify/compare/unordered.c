/* An unordered output passes if some matching of its records with the reference's does. Sorting both pairs nearly all
   of them; only those that near ties put out of step are searched for. */
#include "base/os.h"
#include "verify/compare/rows.h"

#include <stdlib.h>
#include <string.h>

static void list_columns(const gml_output_rules *rules, const gml_records *want, gml_columns *columns) {
    for (int exact = 1; exact >= 0; exact--) {
        columns->exact_count = columns->count;
        for (uint32_t f = 0; f < want->layout->field_count; f++) {
            gml_field field = gml_field_of(rules, want, f);
            gml_type type = field.layout->type;
            gml_bound bound = gml_bound_of(&rules->fields[f], type);
            gml_bound bounds[] = {bound, bound, bound, bound};
            if ((bound.absolute == 0 && bound.relative == 0) != exact)
                continue;
            if (gml_has_floors(&rules->fields[f], type))
                gml_add_floors(&rules->fields[f], &field, bounds);
            for (uint32_t k = 0; k < field.layout->components; k++)
                if (!(field.ignored >> k & 1))
                    columns->each[columns->count++] = (gml_column){f, k, type, bounds[k]};
        }
    }
}

typedef struct listing {
    const gml_output_rules *rules;
    const gml_records *records;
    const gml_columns *columns;
    gml_rows *rows;
    bool *written; /* of each record, under `partial`: whether any of it is */
} listing;

static void list_block(void *context, size_t start, size_t count) {
    const listing *job = context;
    gml_chunk room;
    bool unwritten[GML_CHUNK];
    for (size_t first = start; first < start + count; first += GML_CHUNK / 4) {
        size_t length = GML_MIN(GML_CHUNK / 4, start + count - first);
        for (uint32_t c = 0; c < job->columns->count; c++) {
            const gml_column *column = &job->columns->each[c];
            gml_field field = gml_field_of(job->rules, job->records, column->field);
            const char *values = gml_field_read(&field, first, length, &room);
            bool has_gaps = job->written && gml_field_unwritten(&field, first, length, unwritten);
            size_t bytes = gml_type_bytes(column->type);
            for (size_t i = 0; i < length; i++) {
                size_t at = i * field.layout->components + column->component;
                bool is_written = !has_gaps || !unwritten[at];
                gml_row(job->rows, first + i)[c] =
                    is_written ? gml_key_of(column->type, values + at * bytes) : UINT64_MAX;
                if (job->written)
                    job->written[first + i] |= is_written;
            }
        }
    }
}

/* Leaves out the records that are wholly unwritten. */
static bool list_sorted(listing job) {
    gml_rows *rows = job.rows;
    size_t bytes = job.records->count * job.columns->count * sizeof *rows->keys;
    *rows = (gml_rows){gml_os_allocate_large(bytes), job.records->count, job.columns->count};
    uint64_t *spare = gml_os_allocate_large(bytes);
    job.written = job.rules->partial ? calloc(rows->count, sizeof *job.written) : NULL;
    bool has_memory = rows->keys && spare && (job.written || !job.rules->partial);
    if (has_memory) {
        gml_for_records(rows->count, list_block, &job);
        if (job.written) {
            rows->count = 0;
            for (size_t i = 0; i < job.records->count; i++)
                if (job.written[i])
                    memmove(gml_row(rows, rows->count++), gml_row(rows, i), rows->width * sizeof *rows->keys);
        }
        gml_rows_sort(rows, spare);
    }
    free(job.written);
    free(spare);
    return has_memory;
}

static void pair_in_order(void *context, size_t first, size_t count) {
    const gml_matching *matching = context;
    for (size_t i = first; i < first + count; i++) {
        bool passes = i < matching->got.count && gml_failing_column(matching->columns, gml_row(&matching->got, i),
                                                                    gml_row(&matching->want, i)) == matching->got.width;
        matching->partners[i] = matching->owners[i] = passes ? (uint32_t)i : GML_NO_ROW;
    }
}

/* Sorted order is the best matching of the exact columns and of the one after them, so a failure there is final. */
static uint32_t first_hopeless_row(const gml_matching *matching) {
    const gml_columns *columns = matching->columns;
    uint32_t decided = columns->exact_count;
    decided += decided < columns->count && columns->each[decided].bound.relative < 1;
    for (uint32_t i = 0; matching->got.count == matching->want.count && i < matching->got.count; i++)
        if (matching->partners[i] == GML_NO_ROW &&
            gml_failing_column(columns, gml_row(&matching->got, i), gml_row(&matching->want, i)) < decided)
            return i;
    return GML_NO_ROW;
}

/* Over the columns of `field`, or all of them. A row without a partner goes with the next one without an owner. */
static double largest_error_of(const gml_matching *matching, uint32_t field, uint32_t *differing) {
    double largest = 0;
    for (uint32_t i = 0, unowned = 0; i < matching->got.count; i++) {
        uint32_t partner = matching->partners[i];
        while (partner == GML_NO_ROW && matching->owners[unowned] != GML_NO_ROW)
            unowned++;
        const uint64_t *got = gml_row(&matching->got, i);
        const uint64_t *want = gml_row(&matching->want, partner == GML_NO_ROW ? unowned++ : partner);
        for (uint32_t c = 0; c < matching->columns->count; c++) {
            const gml_column *column = &matching->columns->each[c];
            double error = 0;
            if (got[c] != want[c] && (field == GML_MAX_FIELDS || field == column->field) &&
                !gml_key_passes(column->type, &column->bound, got[c], want[c], &error))
                *differing |= 1U << column->component;
            largest = GML_MAX(largest, error);
        }
    }
    return largest;
}

/* The row without an owner against which the fewest columns fail. */
static const uint64_t *likeliest_partner(const gml_matching *matching, const uint64_t *got) {
    const uint64_t *best = matching->want.keys;
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < matching->want.count; i++) {
        if (matching->owners[i] != GML_NO_ROW)
            continue;
        const uint64_t *want = gml_row(&matching->want, i);
        uint32_t failing = 0;
        for (uint32_t c = 0; c < matching->columns->count; c++)
            failing += !gml_column_passes(&matching->columns->each[c], got[c], want[c]);
        best = failing < fewest ? want : best;
        fewest = GML_MIN(fewest, failing);
    }
    return best;
}

/* `row` is the first without a partner, or one that is out of step for good. */
static void report(const gml_output_rules *rules, const gml_records *records, const gml_matching *matching,
                   uint32_t row, bool in_step, gml_error *error) {
    const uint64_t *got = gml_row(&matching->got, row);
    const uint64_t *want = in_step ? gml_row(&matching->want, row) : likeliest_partner(matching, got);
    uint32_t c = gml_failing_column(matching->columns, got, want);
    const gml_column *column = &matching->columns->each[c];
    gml_field field = gml_field_of(rules, records, column->field);
    uint32_t differing = 0;
    double largest = largest_error_of(matching, column->field, &differing);
    gml_error_set(error, false, "once sorted, %s%s is %s, expected %s, and no other order of the records passes",
                  field.name,
                  gml_field_subscript(&field, (uint64_t)row * field.layout->components + column->component).text,
                  gml_key_label(column->type, got[c]).text, gml_key_label(column->type, want[c]).text);
    gml_append_advice(&field, largest, differing, error);
}

static bool lacks_memory(gml_error *error) {
    return GML_UNSUPPORTED(error, "the host has no memory to sort an unordered output");
}

static bool rows_match(const gml_output_rules *rules, const gml_records *records, gml_matching *matching,
                       double *largest_error, gml_error *error) {
    gml_for_records(matching->want.count, pair_in_order, matching);
    uint32_t row = first_hopeless_row(matching);
    bool in_step = row != GML_NO_ROW;
    if (!in_step && !gml_matching_complete(matching, &row))
        return lacks_memory(error);
    uint32_t differing = 0;
    *largest_error = largest_error_of(matching, GML_MAX_FIELDS, &differing);
    if (row != GML_NO_ROW)
        report(rules, records, matching, row, in_step, error);
    return row == GML_NO_ROW;
}

bool gml_unordered_match(const gml_output_rules *rules, const gml_records *got, const gml_records *want, bool from_user,
                         double *largest_error, gml_error *error) {
    if (got->count >= GML_NO_ROW)
        return GML_UNSUPPORTED(error, "an unordered output must have fewer than 2^32 - 1 records");
    gml_columns *columns = gml_allocate(1, sizeof *columns);
    list_columns(rules, want, columns);
    gml_matching matching = {columns};
    bool ok = true;
    if (got->count && columns->count) {
        ok = list_sorted((listing){rules, got, columns, &matching.got}) &&
             list_sorted((listing){rules, want, columns, &matching.want});
        matching.partners = ok ? gml_os_allocate_large(2 * got->count * sizeof *matching.partners) : NULL;
        matching.owners = matching.partners ? matching.partners + got->count : NULL;
        if (!matching.partners)
            ok = lacks_memory(error);
        else if (matching.got.count > matching.want.count || (!from_user && matching.got.count < matching.want.count))
            ok = GML_FAIL(error,
                          "%s has %zu written elements, expected %zu; with \"partial\", every case must write as many",
                          rules->names[0], matching.got.count, matching.want.count);
        else
            ok = rows_match(rules, got, &matching, largest_error, error);
    }
    free(matching.partners);
    free(matching.got.keys);
    free(matching.want.keys);
    free(columns);
    return ok;
}
