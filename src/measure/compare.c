#include "measure/compare.h"

#include "base/os.h"
#include "base/parallel.h"
#include "case/case.h"

#include <math.h>
#include <string.h>

#define BLOCK_BYTES (32 * GML_KIB) /* stays in a core's cache */

/* Written so that NaN fails. */
static inline bool is_close(double got, double want, double tolerance) {
    return fabs(got - want) <= tolerance * (fabs(want) > 1 ? fabs(want) : 1);
}

/* Gives `count` if none differs. */
static size_t first_difference(const void *got, const void *want, size_t count, gml_type type, double tolerance) {
    bool exact = tolerance == 0 || gml_type_kind(type) != 'f';
    size_t index = 0;
    if (exact && memcmp(got, want, count * gml_type_bytes(type)) == 0)
        return count;
    if (!exact && type == GML_F32) {
        while (index < count && is_close(((const float *)got)[index], ((const float *)want)[index], tolerance))
            index++;
        return index;
    }
    for (size_t bytes = gml_type_bytes(type); index < count; index++) {
        const char *a = (const char *)got + index * bytes;
        const char *b = (const char *)want + index * bytes;
        if (exact ? memcmp(a, b, bytes) != 0 : !is_close(gml_scalar_read(type, a), gml_scalar_read(type, b), tolerance))
            break;
    }
    return index;
}

typedef struct comparison {
    const gml_array_reader *expected;
    double tolerance;
    size_t first;
    const char *elements;
    gml_monitor *lock; /* of what follows */
    size_t differing;  /* the first such scalar */
    gml_label got, want;
} comparison;

static void compare_block(void *context, size_t first, size_t count) {
    comparison *job = context;
    const gml_array *array = job->expected->array;
    uint64_t room[BLOCK_BYTES / sizeof(uint64_t)];
    const void *want = gml_array_read(job->expected, job->first + first, count, room);
    const void *got = job->elements + first * array->element_bytes;
    size_t index = first_difference(got, want, count * array->desc.width, array->desc.type, job->tolerance);
    if (index == count * array->desc.width)
        return;
    size_t position = (job->first + first) * array->desc.width + index;
    gml_monitor_lock(job->lock);
    if (position < job->differing) {
        job->differing = position;
        size_t offset = index * gml_type_bytes(array->desc.type);
        job->got = gml_scalar_label(array->desc.type, (const char *)got + offset);
        job->want = gml_scalar_label(array->desc.type, (const char *)want + offset);
    }
    gml_monitor_unlock(job->lock);
}

bool gml_compare(const gml_array_reader *expected, double tolerance, size_t first, size_t count, const void *elements,
                 gml_error *error) {
    comparison job = {expected, tolerance, first, elements, gml_monitor_create(), .differing = SIZE_MAX};
    gml_parallel_for(count, BLOCK_BYTES / expected->array->element_bytes, compare_block, &job);
    gml_monitor_destroy(job.lock);

    return job.differing == SIZE_MAX ||
           GML_FAIL(error, "value %zu is %s, expected %s", job.differing, job.got.text, job.want.text);
}
