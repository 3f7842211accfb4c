#include "case/scalar.h"

#include <math.h>
#include <string.h>

static const struct {
    char kind;
    size_t bytes;
} types[] = {[GML_U8] = {'u', 1},  [GML_U16] = {'u', 2}, [GML_U32] = {'u', 4}, [GML_U64] = {'u', 8},
             [GML_I8] = {'i', 1},  [GML_I16] = {'i', 2}, [GML_I32] = {'i', 4}, [GML_I64] = {'i', 8},
             [GML_F16] = {'f', 2}, [GML_F32] = {'f', 4}, [GML_F64] = {'f', 8}};

size_t gml_type_bytes(gml_type type) { return types[type].bytes; }

char gml_type_kind(gml_type type) { return types[type].kind; }

gml_label gml_type_name(gml_type type) { return gml_label_format("%c%zu", types[type].kind, 8 * types[type].bytes); }

gml_type gml_type_of(char kind, size_t bytes) {
    gml_type type = 0;
    while (type < GML_TYPE_COUNT && (types[type].kind != kind || types[type].bytes != bytes))
        type++;
    return type;
}

/* Little-endian, as every Vulkan host is. */
typedef union scalar {
    uint64_t bits;
    float f32;
    double f64;
} scalar;

static scalar load(gml_type type, const void *from) {
    scalar value = {0};
    memcpy(&value, from, types[type].bytes);
    return value;
}

static int64_t sign_extended(gml_type type, uint64_t bits) {
    uint64_t sign = 1ULL << (8 * types[type].bytes - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10) & 31;
    int fraction = (int)bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t to_half(double value) {
    double magnitude = fmin(fabs(value), 65504);
    int exponent = magnitude >= ldexp(1, -14) ? ilogb(magnitude) : -14;
    return (value < 0 ? 0x8000U : 0) + ((uint64_t)(exponent + 14) << 10) + (uint64_t)ldexp(magnitude, 10 - exponent);
}

double gml_scalar_read(gml_type type, const void *from) {
    scalar value = load(type, from);
    switch (type) {
    case GML_F16: return from_half(value.bits);
    case GML_F32: return value.f32;
    case GML_F64: return value.f64;
    default: return types[type].kind == 'i' ? (double)sign_extended(type, value.bits) : (double)value.bits;
    }
}

void gml_scalar_write(gml_type type, double value, void *to) {
    scalar encoded = {.f64 = value};
    if (type == GML_F32)
        encoded.f32 = (float)value;
    else if (type == GML_F16)
        encoded.bits = to_half(value);
    else if (type != GML_F64)
        encoded.bits = value < 0 ? (uint64_t)(int64_t)floor(value) : (uint64_t)value;
    memcpy(to, &encoded, types[type].bytes);
}

bool gml_scalar_fits(gml_type type, double value) {
    if (types[type].kind == 'f')
        return type == GML_F64 || fabs(value) <= (type == GML_F16 ? 65504 : 3.4028234663852886e38);
    bool is_signed = types[type].kind == 'i';
    double end = ldexp(1, 8 * (int)types[type].bytes - is_signed);
    return value == floor(value) && value < end && value >= (is_signed ? -end : 0);
}

bool gml_scalar_is_unwritten(gml_type type, const void *at) { return (uint32_t)load(type, at).bits == GML_POISON; }

gml_label gml_scalar_label(gml_type type, const void *at) {
    if (gml_scalar_is_unwritten(type, at))
        return (gml_label){"unwritten"};
    if (types[type].kind == 'f')
        return gml_label_format("%.*g", type == GML_F64 ? 17 : 9, gml_scalar_read(type, at));
    uint64_t bits = load(type, at).bits;
    return types[type].kind == 'i' ? gml_label_format("%lld", (long long)sign_extended(type, bits))
                                   : gml_label_format("%llu", (unsigned long long)bits);
}
