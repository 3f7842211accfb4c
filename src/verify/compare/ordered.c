/* Compares an output with its reference, element by element, whatever the layout of each. */
#include "base/os.h"
#include "verify/compare/fields.h"

#include <string.h>

#define NOWHERE UINT64_MAX

typedef struct differences {
    uint64_t count, first; /* in scalars */
    uint64_t got, want;    /* the keys of the first */
    uint32_t components;
    double largest_wrong, largest; /* errors: of those that fail, and of all */
    uint64_t first_written_once;   /* by only one of two cases */
    bool by_reference;
} differences;

typedef struct comparison {
    gml_field got, want;
    bool partial, from_user;
    gml_bound bounds[4], strictest;
    bool lacks_floors; /* so the first difference ends the pass */
    gml_monitor *lock;
    differences found;
} comparison;

static void compare_chunk(const comparison *job, size_t first, size_t count, differences *found) {
    gml_type type = job->got.layout->type;
    size_t bytes = gml_type_bytes(type);
    uint32_t components = job->got.layout->components;
    gml_chunk rooms[2];
    const char *got = gml_field_read(&job->got, first, count, &rooms[0]);
    const char *want = gml_field_read(&job->want, first, count, &rooms[1]);
    bool unwritten[2][GML_CHUNK];
    bool got_has_gaps = job->partial && gml_field_unwritten(&job->got, first, count, unwritten[0]);
    bool want_has_gaps = job->partial && gml_field_unwritten(&job->want, first, count, unwritten[1]);
    if (!got_has_gaps && !want_has_gaps &&
        gml_all_surely_pass(type, &job->strictest, got, want, count * components, &found->largest))
        return;
    for (size_t at = 0, k = 0; at < count * components; at++, k = k + 1 < components ? k + 1 : 0) {
        bool got_lacks = got_has_gaps && unwritten[0][at];
        bool want_lacks = want_has_gaps && unwritten[1][at];
        if (got_lacks != want_lacks && !job->from_user && found->first_written_once == NOWHERE) {
            found->first_written_once = first * components + at;
            found->by_reference = got_lacks;
        }
        if (got_lacks || want_lacks)
            continue;
        uint64_t keys[] = {gml_key_of(type, got + at * bytes), gml_key_of(type, want + at * bytes)};
        double error = 0;
        bool passes = gml_key_passes(type, &job->bounds[k], keys[0], keys[1], &error);
        found->largest = GML_MAX(found->largest, error);
        if (passes)
            continue;
        if (!found->count++) {
            found->first = first * components + at;
            found->got = keys[0];
            found->want = keys[1];
        }
        found->components |= 1U << k;
        found->largest_wrong = GML_MAX(found->largest_wrong, error);
    }
}

static void merge(differences *all, const differences *part) {
    if (part->first < all->first) {
        all->first = part->first;
        all->got = part->got;
        all->want = part->want;
    }
    if (part->first_written_once < all->first_written_once) {
        all->first_written_once = part->first_written_once;
        all->by_reference = part->by_reference;
    }
    all->count += part->count;
    all->components |= part->components;
    all->largest_wrong = GML_MAX(all->largest_wrong, part->largest_wrong);
    all->largest = GML_MAX(all->largest, part->largest);
}

static const differences no_differences = {.first = NOWHERE, .first_written_once = NOWHERE};

static void compare_block(void *context, size_t first, size_t count) {
    comparison *job = context;
    differences found = no_differences;
    gml_monitor_lock(job->lock);
    bool ended = job->lacks_floors && job->found.count;
    gml_monitor_unlock(job->lock);
    for (size_t end = first + count, length = 0; !ended && first < end; first += length) {
        length = gml_chunk_length(&job->got, first, end);
        compare_chunk(job, first, length, &found);
        ended = job->lacks_floors && found.count;
    }
    gml_monitor_lock(job->lock);
    merge(&job->found, &found);
    gml_monitor_unlock(job->lock);
}

static void compare_all(comparison *job) {
    job->found = no_differences;
    gml_for_records(job->got.count, compare_block, job);
}

/* The quick test has one bound for all components. */
static void add_floors(const gml_field_rules *rules, comparison *job) {
    gml_add_floors(rules, &job->want, job->bounds);
    uint32_t components = job->want.layout->components;
    job->lacks_floors = false;
    job->strictest.floor_count = 1;
    job->strictest.floors[0].error = INFINITY;
    for (uint32_t k = 0; k < components; k++)
        if (job->bounds[k].floor_count)
            job->strictest.floors[0].error = GML_MIN(job->strictest.floors[0].error, job->bounds[k].floors[0].error);
    if (components == 1)
        job->strictest = job->bounds[0];
}

static bool field_matches(const gml_field_rules *rules, comparison *job, gml_error *error) {
    const gml_field *field = &job->got;
    gml_type type = field->layout->type;
    job->strictest = gml_bound_of(rules, type);
    for (size_t k = 0; k < GML_COUNT(job->bounds); k++)
        job->bounds[k] = job->strictest;
    job->lacks_floors = gml_has_floors(rules, type);
    compare_all(job);
    if (job->lacks_floors && job->found.count) {
        add_floors(rules, job);
        compare_all(job);
    }
    const differences *found = &job->found;
    if (found->first_written_once != NOWHERE)
        return GML_FAIL(error, "%s%s is %s; with \"partial\", every case must write the same elements", field->name,
                        gml_field_subscript(field, found->first_written_once).text,
                        found->by_reference ? "unwritten, but the reference writes it"
                                            : "written, but the reference leaves it unwritten");
    if (!found->count)
        return true;
    gml_error_set(error, false, "%s%s is %s, expected %s; %llu value(s) differ, and the largest error is %g",
                  field->name, gml_field_subscript(field, found->first).text, gml_key_label(type, found->got).text,
                  gml_key_label(type, found->want).text, (unsigned long long)found->count, found->largest_wrong);
    gml_append_advice(field, found->largest, found->components, error);
    if (found->count > 1 && 2 * found->count > field->count)
        gml_error_set(error, false, "%s; \"unordered\": true allows another order", error->text);
    return false;
}

bool gml_records_match(const gml_output_rules *rules, const gml_records *got, const gml_records *want, bool from_user,
                       double *largest_error, gml_error *error) {
    *largest_error = 0;
    if (got->count != want->count)
        return GML_FAIL(error, "%s has %llu valid elements, expected %llu", rules->names[0],
                        (unsigned long long)got->count, (unsigned long long)want->count);
    if (rules->unordered)
        return gml_unordered_match(rules, got, want, from_user, largest_error, error);
    bool ok = true;
    gml_monitor *lock = gml_monitor_create();
    for (uint32_t f = 0; ok && f < got->layout->field_count; f++) {
        comparison job = {gml_field_of(rules, got, f), gml_field_of(rules, want, f), rules->partial, from_user,
                          .lock = lock};
        ok = !gml_checked_components(&job.got) || field_matches(&rules->fields[f], &job, error);
        *largest_error = GML_MAX(*largest_error, job.found.largest);
    }
    gml_monitor_destroy(lock);
    return ok;
}
