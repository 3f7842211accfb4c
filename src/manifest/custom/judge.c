/* Compares an output with its reference, field by field, whatever the layout of each. */
#include "base/os.h"
#include "base/parallel.h"
#include "manifest/custom/custom.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void *gml_unpack_field(const gml_field_layout *field, const void *part, uint64_t count) {
    size_t bytes = gml_field_bytes(field);
    char *values = gml_os_allocate_large(count * bytes);
    for (uint64_t i = 0; values && i < count; i++)
        memcpy(values + i * bytes, (const char *)part + gml_field_offset(field, i), bytes);
    return values;
}

/* Records in some layout, read in their own order or in a sorted one. */
typedef struct records {
    const gml_record_layout *layout;
    const void *const *parts;
    struct ranked *order;
} records;

typedef struct ranked {
    const records *of; /* qsort passes no context */
    uint32_t index, key;
} ranked;

static const char *element(const records *all, uint32_t field, uint64_t index) {
    const gml_field_layout *layout = &all->layout->fields[field];
    return (const char *)all->parts[layout->part] + gml_field_offset(layout, index);
}

/* Integer fields decide first, so that rounding in a float cannot reorder records that have a key. */
static int compare_records(const void *left, const void *right) {
    const ranked *a = left;
    const ranked *b = right;
    const gml_record_layout *layout = a->of->layout;
    if (a->key != b->key)
        return a->key > b->key ? 1 : -1;
    for (uint32_t turn = 0; turn < 2 * layout->field_count; turn++) {
        uint32_t f = turn < layout->field_count ? turn : turn - layout->field_count;
        const gml_field_layout *field = &layout->fields[f];
        const char *x = element(a->of, f, a->index);
        const char *y = element(a->of, f, b->index);
        bool is_real = gml_type_kind(field->type) == 'f';
        int order = is_real ? 0 : memcmp(x, y, gml_field_bytes(field));
        for (size_t at = 0; is_real && turn >= layout->field_count && !order && at < gml_field_bytes(field);
             at += gml_type_bytes(field->type)) {
            double p = gml_scalar_read(field->type, x + at);
            double q = gml_scalar_read(field->type, y + at);
            order = isnan(p) || isnan(q) ? (isnan(p) != 0) - (isnan(q) != 0) : (p > q) - (p < q);
        }
        if (order)
            return order;
    }
    return 0;
}

/* Decides most comparisons without touching the records: a hash of the integer fields, else the first float's rank. */
static uint32_t sort_key(const records *all, uint64_t index) {
    const gml_record_layout *layout = all->layout;
    uint64_t hash = GML_HASH_START;
    for (uint32_t f = 0; f < layout->field_count; f++)
        if (gml_type_kind(layout->fields[f].type) != 'f')
            hash = gml_hash(hash, element(all, f, index), gml_field_bytes(&layout->fields[f]));
    if (hash != GML_HASH_START)
        return gml_mix((uint32_t)hash);
    double value = gml_scalar_read(layout->fields[0].type, element(all, 0, index)) + 0.0; /* which turns -0 into 0 */
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint32_t)((value < 0 ? ~bits : bits | 1ULL << 63) >> 32);
}

enum { BUCKET_BITS = 16, BUCKETS = 1 << BUCKET_BITS };

typedef struct bucketing {
    ranked *order;
    const uint32_t *ends;
} bucketing;

static void sort_buckets(void *context, size_t first, size_t count) {
    const bucketing *job = context;
    for (size_t bucket = first; bucket < first + count; bucket++) {
        uint32_t start = bucket ? job->ends[bucket - 1] : 0;
        qsort(job->order + start, job->ends[bucket] - start, sizeof *job->order, compare_records);
    }
}

static bool sort_records(records *all, uint64_t count, gml_error *error) {
    all->order = gml_os_allocate_large(count * sizeof *all->order);
    if (!all->order)
        return GML_UNSUPPORTED(error, "the host has no memory to sort an unordered output");
    uint32_t *cursors = gml_allocate(BUCKETS + 1, sizeof *cursors);
    for (uint32_t i = 0; i < count; i++)
        cursors[(sort_key(all, i) >> (32 - BUCKET_BITS)) + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        cursors[bucket] += cursors[bucket - 1];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key = sort_key(all, i);
        all->order[cursors[key >> (32 - BUCKET_BITS)]++] = (ranked){all, i, key};
    }
    gml_parallel_for(BUCKETS, 64, sort_buckets, &(bucketing){all->order, cursors});
    free(cursors);
    return true;
}

typedef struct comparison {
    const records *got, *want;
    uint32_t field;
    double tolerance, magnitude;
    gml_monitor *lock; /* of what follows */
    double squares;
    uint64_t wrong, first_wrong; /* in scalars */
    double largest_error;
} comparison;

static const char *scalar_at(const comparison *job, const records *all, uint64_t index, uint32_t component) {
    return element(all, job->field, all->order ? all->order[index].index : index) +
           component * gml_type_bytes(all->layout->fields[job->field].type);
}

static void add_squares(void *context, size_t first, size_t count) {
    comparison *job = context;
    const gml_field_layout *field = &job->want->layout->fields[job->field];
    double sum = 0;
    for (size_t i = first; i < first + count; i++)
        for (uint32_t k = 0; k < field->components; k++) {
            double value = gml_scalar_read(field->type, scalar_at(job, job->want, i, k));
            sum += isfinite(value) ? value * value : 0;
        }
    gml_monitor_lock(job->lock);
    job->squares += sum;
    gml_monitor_unlock(job->lock);
}

/* 0 if the value passes. What both left unwritten does; any other NaN does not. */
static double error_of(const comparison *job, gml_type type, const char *got, const char *want) {
    bool is_real = gml_type_kind(type) == 'f';
    bool same_bits = memcmp(got, want, gml_type_bytes(type)) == 0;
    if (same_bits && !is_real)
        return 0;
    double wanted = gml_scalar_read(type, want);
    if (same_bits && (!isnan(wanted) || gml_scalar_is_unwritten(type, want)))
        return 0;
    double error = fabs(gml_scalar_read(type, got) - wanted);
    if (!isfinite(error))
        return INFINITY;
    if (!is_real) /* two large 64-bit integers may be one double */
        return GML_MAX(error, 1) <= job->tolerance ? 0 : GML_MAX(error, 1);
    return error <= job->tolerance * fmax(fabs(wanted), job->magnitude) ? 0 : error;
}

static void compare_block(void *context, size_t first, size_t count) {
    comparison *job = context;
    const gml_field_layout *field = &job->want->layout->fields[job->field];
    comparison found = {.first_wrong = UINT64_MAX};
    for (size_t i = first; i < first + count; i++)
        for (uint32_t k = 0; k < field->components; k++) {
            double error = error_of(job, field->type, scalar_at(job, job->got, i, k), scalar_at(job, job->want, i, k));
            if (error > 0 && !found.wrong++)
                found.first_wrong = i * field->components + k;
            found.largest_error = GML_MAX(found.largest_error, error);
        }
    gml_monitor_lock(job->lock);
    job->wrong += found.wrong;
    job->first_wrong = GML_MIN(job->first_wrong, found.first_wrong);
    job->largest_error = fmax(job->largest_error, found.largest_error);
    gml_monitor_unlock(job->lock);
}

static bool field_matches(const gml_judgement *rules, const records *got, const records *want, uint32_t f,
                          uint64_t count, gml_error *error) {
    const gml_field_layout *field = &rules->got.fields[f];
    comparison job = {got, want, f, rules->tolerance[f], .lock = gml_monitor_create(), .first_wrong = UINT64_MAX};
    /* A sum's rounding error follows the output's typical magnitude, not that of an element that happens to be near 0.
     */
    if (gml_type_kind(field->type) == 'f')
        gml_parallel_for(count, 65536, add_squares, &job);
    job.magnitude = count ? sqrt(job.squares / (double)(count * field->components)) : 0;
    gml_parallel_for(count, 65536, compare_block, &job);
    gml_monitor_destroy(job.lock);
    if (!job.wrong)
        return true;
    uint64_t index = job.first_wrong / field->components;
    uint32_t component = (uint32_t)(job.first_wrong % field->components);
    return GML_FAIL(error, "%s%s[%llu]%s is %s, expected %s; %llu value(s) differ, and the largest error is %g",
                    rules->unordered ? "once sorted, " : "", rules->names[f], (unsigned long long)index,
                    field->components > 1 ? gml_label_format(".%c", "xyzw"[component]).text : "",
                    gml_scalar_label(field->type, scalar_at(&job, got, index, component)).text,
                    gml_scalar_label(field->type, scalar_at(&job, want, index, component)).text,
                    (unsigned long long)job.wrong, job.largest_error);
}

static bool read_counter(gml_type type, const void *counter, const gml_judgement *rules, uint64_t *count,
                         gml_error *error) {
    double value = gml_scalar_read(type, counter);
    if (value < 0 || value > (double)*count)
        return GML_FAIL(error, "the counter of %s is %s, but it has room for %llu", rules->names[0],
                        gml_scalar_label(type, counter).text, (unsigned long long)*count);
    *count = (uint64_t)value;
    return true;
}

bool gml_valid_count(const gml_inspection *inspection, uint64_t *count) {
    const gml_judgement *rules = inspection->in.args;
    *count = rules->got.count;
    return !rules->has_counter ||
           read_counter(rules->counter_type, inspection->slots[rules->got.part_count], rules, count, inspection->error);
}

static bool anything_is_written(const records *all, uint64_t count) {
    const uint32_t poison = GML_POISON;
    for (uint64_t i = 0; i < count; i++)
        for (uint32_t f = 0; f < all->layout->field_count; f++) {
            const gml_field_layout *field = &all->layout->fields[f];
            for (uint64_t at = gml_field_offset(field, i), end = at + gml_field_bytes(field); at < end; at++)
                if (((const char *)all->parts[field->part])[at] != ((const char *)&poison)[at % 4])
                    return true;
        }
    return count == 0;
}

bool gml_judge_output(const gml_inspection *inspection) {
    const gml_judgement *rules = inspection->in.args;
    gml_error *error = inspection->error;
    records got = {&rules->got, inspection->slots};
    records want = {&rules->want, inspection->in.from};
    uint64_t count = 0;
    uint64_t wanted = rules->want.count;
    if (!gml_valid_count(inspection, &count))
        return false;
    if (!anything_is_written(&got, count))
        return GML_FAIL(error, "nothing was written to %s; check its binding, the push values and the grid",
                        rules->names[0]);
    if (!rules->want.field_count)
        return true;
    if (rules->reference_has_counter &&
        !read_counter(rules->reference_counter_type, want.parts[rules->want.part_count], rules, &wanted, error))
        return false;
    if (count != wanted)
        return GML_FAIL(error, "%s has %llu valid elements, expected %llu", rules->names[0], (unsigned long long)count,
                        (unsigned long long)wanted);
    bool ok = !rules->unordered || (sort_records(&got, count, error) && sort_records(&want, count, error));
    for (uint32_t f = 0; ok && f < rules->got.field_count; f++)
        ok = field_matches(rules, &got, &want, f, count, error);
    free(got.order);
    free(want.order);
    return ok;
}
