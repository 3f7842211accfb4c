#include "measure/compare.h"

#include "base/os.h"
#include "base/parallel.h"
#include "case/case.h"

#include <math.h>
#include <string.h>

#define BLOCK_BYTES (32 * GML_KIB) /* stays in a core's cache */

typedef union scalar {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    int32_t i32;
    uint64_t u64;
    float f32;
    double f64;
} scalar;

static scalar scalar_at(const void *data, size_t index, gml_type type) {
    scalar value = {.u64 = 0};
    memcpy(&value, (const char *)data + index * gml_type_bytes(type), gml_type_bytes(type));
    return value;
}

static bool is_real(gml_type type) { return type == GML_F16 || type == GML_F32 || type == GML_F64; }

static double real_value(scalar value, gml_type type) {
    if (type != GML_F16)
        return type == GML_F32 ? value.f32 : value.f64;
    int exponent = (value.u16 >> 10) & 31;
    int fraction = value.u16 & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return value.u16 & 0x8000 ? -magnitude : magnitude;
}

static gml_label scalar_label(scalar value, gml_type type) {
    if (gml_type_bytes(type) >= 4 && value.u32 == GML_POISON)
        return (gml_label){"unwritten"};
    if (is_real(type))
        return gml_label_format("%.9g", real_value(value, type));
    return type == GML_I32 ? gml_label_format("%d", value.i32)
                           : gml_label_format("%llu", (unsigned long long)value.u64);
}

/* Written so that NaN fails. */
static inline bool is_close(double got, double want, double tolerance) {
    return fabs(got - want) <= tolerance * (fabs(want) > 1 ? fabs(want) : 1);
}

/* Gives `count` if none differs. */
static size_t first_difference(const void *got, const void *want, size_t count, gml_type type, double tolerance) {
    bool exact = tolerance == 0 || !is_real(type);
    size_t index = 0;
    if (exact && memcmp(got, want, count * gml_type_bytes(type)) == 0)
        return count;
    if (!exact && type == GML_F32) {
        while (index < count && is_close(((const float *)got)[index], ((const float *)want)[index], tolerance))
            index++;
        return index;
    }
    for (; index < count; index++) {
        scalar a = scalar_at(got, index, type);
        scalar b = scalar_at(want, index, type);
        if (exact ? a.u64 != b.u64 : !is_close(real_value(a, type), real_value(b, type), tolerance))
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
    scalar got, want;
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
        job->got = scalar_at(got, index, array->desc.type);
        job->want = scalar_at(want, index, array->desc.type);
    }
    gml_monitor_unlock(job->lock);
}

bool gml_compare(const gml_array_reader *expected, double tolerance, size_t first, size_t count, const void *elements,
                 gml_error *error) {
    comparison job = {expected, tolerance, first, elements, gml_monitor_create(), .differing = SIZE_MAX};
    gml_parallel_for(count, BLOCK_BYTES / expected->array->element_bytes, compare_block, &job);
    gml_monitor_destroy(job.lock);
    gml_type type = expected->array->desc.type;
    return job.differing == SIZE_MAX || GML_FAIL(error, "value %zu is %s, expected %s", job.differing,
                                                 scalar_label(job.got, type).text, scalar_label(job.want, type).text);
}
