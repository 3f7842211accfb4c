/* What is wrong with an output whatever its reference: unwritten elements, sums onto the poison, and NaN. */
#include "base/os.h"
#include "verify/compare/fields.h"

#include <string.h>

typedef struct tally {
    uint64_t elements, first; /* the first is a position in scalars */
    uint32_t components;
} tally;

typedef struct findings {
    tally unwritten, nan, accumulated;
    uint64_t unwritten_scalars, unrepeatable; /* the elements that differ between the runs, though written */
} findings;

typedef struct inspection {
    gml_field field;
    bool refuses_nan;
    gml_monitor *lock;
    findings found;
} inspection;

static void note(tally *into, const gml_field *field, uint64_t index, uint32_t components) {
    if (!components)
        return;
    uint32_t lowest = 0;
    while (!(components >> lowest & 1))
        lowest++;
    if (!into->elements++)
        into->first = index * field->layout->components + lowest;
    into->components |= components;
}

static void merge(tally *into, const tally *part) {
    if (part->elements && (!into->elements || part->first < into->first))
        into->first = part->first;
    into->elements += part->elements;
    into->components |= part->components;
}

static bool holds_nan(gml_type type, const void *values, size_t count) {
    int found = 0;
    if (type == GML_F32)
        for (size_t i = 0; i < count; i++)
            found |= isnan(((const float *)values)[i]) != 0;
    else if (type == GML_F16)
        for (size_t i = 0; i < count; i++)
            found |= (((const uint16_t *)values)[i] & 0x7fff) > 0x7c00;
    else
        for (size_t i = 0; i < count; i++)
            found |= isnan(((const double *)values)[i]) != 0;
    return found;
}

/* An integer that was added or xored onto each poison differs between the runs just as the poisons do. */
static void find_accumulated(const gml_field *field, size_t first, size_t count, const char *values,
                             const bool *unwritten, findings *found) {
    size_t bytes = gml_type_bytes(field->layout->type);
    gml_field again = *field;
    again.part = field->second_run;
    gml_chunk room;
    const char *second = gml_field_read(&again, first, count, &room);
    if (memcmp(values, second, count * gml_field_bytes(field->layout)) == 0)
        return;
    gml_type bits = gml_type_of('u', bytes);
    uint64_t mask = UINT64_MAX >> (64 - 8 * bytes);
    for (size_t i = 0, at = 0; i < count; i++) {
        uint32_t accumulated = 0;
        bool differs = false;
        for (uint32_t k = 0; k < field->layout->components; k++, at++) {
            uint64_t a = gml_key_of(bits, values + at * bytes);
            uint64_t b = gml_key_of(bits, second + at * bytes);
            if (a == b || (unwritten && unwritten[at]))
                continue;
            uint64_t p = gml_field_poison(field, GML_POISON, first + i, k);
            uint64_t q = gml_field_poison(field, GML_SECOND_POISON, first + i, k);
            accumulated |= (uint32_t)(((a - p) & mask) == ((b - q) & mask) || (a ^ p) == (b ^ q)) << k;
            differs = true;
        }
        note(&found->accumulated, field, first + i, accumulated);
        found->unrepeatable += differs;
    }
}

static void inspect_chunk(const inspection *job, size_t first, size_t count, findings *found) {
    const gml_field *field = &job->field;
    gml_type type = field->layout->type;
    size_t bytes = gml_type_bytes(type);
    uint32_t components = field->layout->components;
    bool unwritten[GML_CHUNK];
    bool any_unwritten = gml_field_unwritten(field, first, count, unwritten);
    gml_chunk room;
    const char *values = gml_field_read(field, first, count, &room);
    bool any_nan = job->refuses_nan && holds_nan(type, values, count * components);
    if (field->second_run && gml_type_kind(type) != 'f' && bytes > 1 && !field->layout->packing)
        find_accumulated(field, first, count, values, any_unwritten ? unwritten : NULL, found);
    for (size_t i = 0, at = 0; (any_unwritten || any_nan) && i < count; i++) {
        uint32_t missing = 0;
        uint32_t nan = 0;
        for (uint32_t k = 0; k < components; k++, at++)
            if (any_unwritten && unwritten[at]) {
                missing |= 1U << k;
                found->unwritten_scalars++;
            } else if (any_nan && holds_nan(type, values + at * bytes, 1))
                nan |= 1U << k;
        note(&found->unwritten, field, first + i, missing);
        note(&found->nan, field, first + i, nan);
    }
}

static void inspect_block(void *context, size_t first, size_t count) {
    inspection *job = context;
    findings found = {0};
    for (size_t end = first + count, length = 0; first < end; first += length) {
        length = gml_chunk_length(&job->field, first, end);
        inspect_chunk(job, first, length, &found);
    }
    gml_monitor_lock(job->lock);
    merge(&job->found.unwritten, &found.unwritten);
    merge(&job->found.nan, &found.nan);
    merge(&job->found.accumulated, &found.accumulated);
    job->found.unwritten_scalars += found.unwritten_scalars;
    job->found.unrepeatable += found.unrepeatable;
    gml_monitor_unlock(job->lock);
}

static bool is_wholly_unwritten(const inspection *job) {
    uint64_t scalars = 0;
    for (uint32_t k = 0; k < job->field.layout->components; k++)
        scalars += job->field.ignored >> k & 1 ? 0 : job->field.count;
    return job->found.unwritten_scalars == scalars;
}

static bool report(const gml_field *field, const tally *found, const char *fault, const char *advice,
                   gml_error *error) {
    double percent = 100.0 * (double)found->elements / (double)field->count;
    if (found->elements < field->count)
        percent = GML_MIN(percent, 99.9);
    return GML_FAIL(error, "%s%s %s (%llu of %llu elements, %.3g%%). %s%s", field->name,
                    gml_field_subscript(field, found->first).text, fault, (unsigned long long)found->elements,
                    (unsigned long long)field->count, percent, advice,
                    found->components == gml_checked_components(field) ? ""
                                                                       : "; \"ignore_channels\" leaves a channel out");
}

static bool field_is_sound(const inspection *job, bool partial, gml_error *error) {
    const gml_field *field = &job->field;
    const findings *found = &job->found;
    /* Where the runs differ for another reason, such as the order of atomics, a few look like sums by chance. */
    if (2 * found->accumulated.elements > found->unrepeatable)
        return report(field, &found->accumulated, "depends on what it held before the run",
                      "An output that the shader accumulates into needs an \"init\"", error);
    if (found->unwritten.elements && !partial)
        return report(
            field, &found->unwritten, "is unwritten",
            is_wholly_unwritten(job)
                ? "If the shader accumulates into it, give it an \"init\"; \"check\": false leaves a field out"
                : "Check the grid and the push values. \"partial\": true allows it, and an output that the "
                  "shader accumulates into needs an \"init\"",
            error);
    return !found->nan.elements ||
           report(field, &found->nan, "is NaN",
                  "An output that the shader accumulates into needs an \"init\"; \"allow_nan\": true allows NaN",
                  error);
}

bool gml_records_are_sound(const gml_output_rules *rules, const gml_records *got, bool has_expect, gml_error *error) {
    inspection jobs[GML_MAX_FIELDS];
    uint32_t checked = 0;
    bool anything_is_written = false;
    gml_monitor *lock = gml_monitor_create();
    for (uint32_t f = 0; got->count && f < got->layout->field_count; f++) {
        gml_field field = gml_field_of(rules, got, f);
        if (!gml_checked_components(&field))
            continue;
        bool refuses_nan = gml_type_kind(field.layout->type) == 'f' && !has_expect && !rules->fields[f].allow_nan;
        inspection *job = &jobs[checked++];
        *job = (inspection){field, refuses_nan, lock};
        if (refuses_nan || field.second_run)
            gml_for_records(got->count, inspect_block, job);
        anything_is_written |= !is_wholly_unwritten(job);
    }
    gml_monitor_destroy(lock);
    if (checked && !anything_is_written)
        return GML_FAIL(error,
                        "nothing was written to %s; check its binding, the push values and the grid. An output that "
                        "the shader accumulates into needs an \"init\"",
                        jobs[0].field.name);
    for (uint32_t i = 0; i < checked; i++)
        if (!field_is_sound(&jobs[i], rules->partial, error))
            return false;
    return true;
}
