#include "verify/compare/values.h"

#include "verify/compare.h"

#include <float.h>
#include <string.h>

#define TOP_BIT (1ULL << 63)

static inline float widen_half(uint16_t half) {
    uint32_t magnitude = half & 0x7fffU;
    uint32_t bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    value = magnitude < 0x400 ? (float)(int32_t)magnitude * 0x1p-24F : value;
    return half & 0x8000 ? -value : value;
}

const double *gml_widen(gml_type type, const void *from, size_t count, double *room) {
    if (type == GML_F64)
        return from;
    for (size_t i = 0; type == GML_F32 && i < count; i++)
        room[i] = ((const float *)from)[i];
    for (size_t i = 0; type != GML_F32 && i < count; i++)
        room[i] = widen_half(((const uint16_t *)from)[i]);
    return room;
}

static uint64_t float_key(double value) {
    uint64_t bits = 0;
    value += 0.0; /* which turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value))
        return UINT64_MAX;
    return bits & TOP_BIT ? ~bits : bits | TOP_BIT;
}

static double key_float(uint64_t key) {
    uint64_t bits = key & TOP_BIT ? key ^ TOP_BIT : ~key;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t gml_key_of(gml_type type, const void *scalar) {
    switch (type) {
    case GML_U8: return *(const uint8_t *)scalar;
    case GML_U16: return *(const uint16_t *)scalar;
    case GML_U32: return *(const uint32_t *)scalar;
    case GML_U64: return *(const uint64_t *)scalar;
    case GML_I8: return TOP_BIT + (uint64_t) * (const int8_t *)scalar;
    case GML_I16: return TOP_BIT + (uint64_t) * (const int16_t *)scalar;
    case GML_I32: return TOP_BIT + (uint64_t) * (const int32_t *)scalar;
    case GML_I64: return TOP_BIT + *(const uint64_t *)scalar;
    case GML_F16: return float_key(widen_half(*(const uint16_t *)scalar));
    case GML_F32: return float_key(*(const float *)scalar);
    default: return float_key(*(const double *)scalar);
    }
}

gml_label gml_key_label(gml_type type, uint64_t key) {
    if (gml_type_kind(type) == 'f')
        return gml_label_format("%.*g", type == GML_F64 ? 17 : 9, key_float(key));
    return gml_type_kind(type) == 'i' ? gml_label_format("%lld", (long long)(key ^ TOP_BIT))
                                      : gml_label_format("%llu", (unsigned long long)key);
}

static uint64_t distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

bool gml_key_passes(gml_type type, const gml_bound *bound, uint64_t got, uint64_t want, double *error) {
    if (type == GML_F32 || type == GML_F16 || type == GML_F64) {
        *error = gml_float_error(bound, key_float(got), key_float(want));
        return gml_float_passes(bound, *error, key_float(want));
    }
    *error = (double)distance(got, want);
    if (got == want)
        return true;
    double magnitude = (double)distance(want, gml_type_kind(type) == 'i' ? TOP_BIT : 0);
    double allowed = bound->absolute + bound->relative * magnitude;
    return allowed >= 0x1p64 || distance(got, want) <= (uint64_t)allowed;
}

/* Rounds down by more than the float arithmetic below can round up. */
static float a_little_under(double value) { return value < 2 * FLT_MIN ? 0 : (float)(GML_MIN(value, 1e30) * 0.999999); }

/* Has no branch, so that it vectorises. Errors are never negative, so their bits have their order, with NaN last. */
static bool floats_surely_pass(const gml_bound *bound, const float *got, const float *want, size_t count,
                               double *largest_error) {
    float absolute = a_little_under(bound->absolute);
    float relative = a_little_under(GML_MIN(bound->relative, 0.5));
    float least = bound->floor_count ? a_little_under(bound->floors[0].error) : 0;
    int32_t doubts = 0;
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        float error = fabsf(got[i] - want[i]);
        float scaled = relative * fabsf(want[i]);
        int32_t bits = 0;
        memcpy(&bits, &error, sizeof bits);
        doubts |= error > absolute + GML_MAX(scaled, least);
        largest = GML_MAX(largest, bits);
    }
    float error = 0;
    memcpy(&error, &largest, sizeof error);
    if (doubts || !isfinite(error))
        return false;
    *largest_error = GML_MAX(*largest_error, error);
    return true;
}

bool gml_all_surely_pass(gml_type type, const gml_bound *bound, const void *got, const void *want, size_t count,
                         double *largest_error) {
    bool is_float = gml_type_kind(type) == 'f';
    if ((!is_float || bound->nan_matches_nan) && memcmp(got, want, count * gml_type_bytes(type)) == 0)
        return true;
    if (!is_float)
        return false;
    if (type == GML_F32 && floats_surely_pass(bound, got, want, count, largest_error))
        return true;
    double rooms[2][GML_CHUNK];
    const double *got_values = gml_widen(type, got, count, rooms[0]);
    const double *wanted = gml_widen(type, want, count, rooms[1]);
    double largest = *largest_error;
    for (size_t i = 0; i < count; i++) {
        double error = gml_float_error(bound, got_values[i], wanted[i]);
        if (!gml_float_passes(bound, error, wanted[i]))
            return false;
        largest = GML_MAX(largest, error);
    }
    *largest_error = largest;
    return true;
}

size_t gml_first_mismatch(gml_type type, double tolerance, const void *got, const void *want, size_t count,
                          double *largest_error) {
    size_t bytes = gml_type_bytes(type);
    gml_bound bound = {.relative = tolerance, .floors = {{0, tolerance}}, .floor_count = 1};
    bool by_bits = tolerance == 0 || gml_type_kind(type) != 'f';
    if (by_bits && memcmp(got, want, count * bytes) == 0)
        return count;
    for (size_t first = 0; first < count; first += GML_CHUNK) {
        size_t length = GML_MIN(GML_CHUNK, count - first);
        const char *a = (const char *)got + first * bytes;
        const char *b = (const char *)want + first * bytes;
        if (by_bits ? memcmp(a, b, length * bytes) == 0
                    : gml_all_surely_pass(type, &bound, a, b, length, largest_error))
            continue;
        for (size_t i = 0; i < length; i++, a += bytes, b += bytes) {
            double error = 0;
            bool passes = gml_key_passes(type, &bound, gml_key_of(type, a), gml_key_of(type, b), &error);
            *largest_error = GML_MAX(*largest_error, error);
            if (by_bits ? memcmp(a, b, bytes) != 0 : !passes)
                return first + i;
        }
    }
    return count;
}
