#include "case/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this, the rests of whole numbers are small enough to be added and multiplied exactly. */
#define EXACT_PAIRS 0x1p100

static gml_value plain(double number) { return (gml_value){.number = number}; }

static gml_value rounded(double number) { return (gml_value){.number = number, .rounded = true}; }

static bool is_whole(gml_value a) { return fabs(a.number) < EXACT_PAIRS && a.number == floor(a.number) && !a.rounded; }

/* Knuth's two-sum: the rounded sum, and its error. */
static gml_value exact_sum(double a, double b) {
    double sum = a + b;
    double from_b = sum - a;
    return (gml_value){.number = sum, .rest = (a - (sum - from_b)) + (b - from_b)};
}

gml_value gml_value_negate(gml_value a) {
    a.number = -a.number;
    a.rest = -a.rest;
    return a;
}

gml_value gml_value_add(gml_value a, gml_value b) {
    gml_value sum = plain(a.number + b.number);
    if (gml_value_is_small(a) && gml_value_is_small(b) && gml_value_is_small(sum))
        return sum;
    if (!is_whole(a) || !is_whole(b) || !is_whole(sum))
        return rounded(sum.number);
    return exact_sum(sum.number, exact_sum(a.number, b.number).rest + a.rest + b.rest);
}

gml_value gml_value_multiply(gml_value a, gml_value b) {
    gml_value product = plain(a.number * b.number);
    if (gml_value_is_small(a) && gml_value_is_small(b) && gml_value_is_small(product))
        return product;
    if (!is_whole(a) || !is_whole(b) || !is_whole(product))
        return rounded(product.number);
    return exact_sum(product.number, fma(a.number, b.number, -product.number) + a.number * b.rest + a.rest * b.number);
}

bool gml_value_is_less(gml_value a, gml_value b) {
    return a.number < b.number || (a.number == b.number && a.rest < b.rest);
}

static gml_value absolute(gml_value a) { return a.number < 0 ? gml_value_negate(a) : a; }

typedef struct division {
    gml_value quotient, remainder; /* as C's integers give them */
} division;

/* Long division of whole numbers, with digits as large as doubles can estimate from below. */
static division divide_whole(gml_value a, gml_value b) {
    division result = {plain(0), absolute(a)};
    while (!gml_value_is_less(result.remainder, absolute(b))) {
        gml_value digit = plain(fmax(1, floor(result.remainder.number / fabs(b.number) * (1 - 0x1p-50))));
        result.quotient = gml_value_add(result.quotient, digit);
        result.remainder = gml_value_add(result.remainder, gml_value_negate(gml_value_multiply(digit, absolute(b))));
    }
    return (division){(a.number < 0) == (b.number < 0) ? result.quotient : gml_value_negate(result.quotient),
                      a.number < 0 ? gml_value_negate(result.remainder) : result.remainder};
}

gml_value gml_value_divide(gml_value a, gml_value b) {
    gml_value quotient = plain(a.number / b.number);
    if (gml_value_is_small(a) && gml_value_is_small(b) && gml_value_is_small(quotient))
        return quotient;
    if (!is_whole(a) || !is_whole(b))
        return rounded(quotient.number);
    division exact = divide_whole(a, b);
    return exact.remainder.number == 0 ? exact.quotient : rounded(quotient.number);
}

gml_value gml_value_ceil_divide(gml_value a, gml_value b) {
    if ((gml_value_is_small(a) && gml_value_is_small(b)) || !is_whole(a) || !is_whole(b)) {
        gml_value quotient = gml_value_divide(a, b);
        quotient.number = ceil(quotient.number);
        return quotient;
    }
    division exact = divide_whole(a, b);
    return gml_value_add(exact.quotient, plain(exact.remainder.number * b.number > 0));
}

gml_value gml_value_remainder(gml_value a, gml_value b) {
    if (gml_value_is_small(a) && gml_value_is_small(b))
        return plain(fmod(a.number, b.number));
    return is_whole(a) && is_whole(b) ? divide_whole(a, b).remainder : rounded(fmod(a.number, b.number));
}

/* Of a number that strtod has read up to `end`, and found to be large. */
static gml_value read_digits(const char *at, const char *end, bool is_hexadecimal) {
    static const char digits[] = "0123456789abcdef";
    const gml_value base = plain(is_hexadecimal ? 16 : 10);
    gml_value value = plain(0);
    double exponent = 0;
    bool in_fraction = false;
    for (; at < end && (*at == '.' || (is_hexadecimal ? isxdigit : isdigit)((unsigned char)*at)); at++) {
        exponent -= in_fraction;
        if (*at == '.')
            in_fraction = true;
        else
            value = gml_value_add(gml_value_multiply(value, base),
                                  plain((double)(strchr(digits, tolower((unsigned char)*at)) - digits)));
    }
    exponent += at < end ? (double)strtol(at + 1, NULL, 10) : 0;
    if (fabs(exponent) > 30 || (is_hexadecimal && at < end))
        return rounded(0);
    for (int i = 0; i < abs((int)exponent); i++)
        value = (exponent > 0 ? gml_value_multiply : gml_value_divide)(value, base);
    return is_whole(value) ? value : rounded(0);
}

const char *gml_value_scan(const char *text, gml_value *value) {
    char *end = NULL;
    double number = strtod(text, &end);
    const char *digits = text + strspn(text, " +-");
    bool is_hexadecimal = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    size_t length = (size_t)(end - text);
    *value = plain(number);
    if (!gml_value_is_small(*value)) {
        gml_value exact = read_digits(is_hexadecimal ? digits + 2 : digits, end, is_hexadecimal);
        *value = exact.rounded ? rounded(number) : exact;
        if (!exact.rounded && number < 0)
            *value = gml_value_negate(exact);
    }
    /* 1e6 is a count, and 1e30 is not. */
    bool has_exponent = !is_hexadecimal && (memchr(text, 'e', length) || memchr(text, 'E', length));
    value->is_real = memchr(text, '.', length) || (has_exponent && fabs(number) > UINT32_MAX);
    return end;
}

bool gml_value_parse(const char *text, gml_value *value) {
    double number = 0;
    return gml_parse_number(text, &number) && gml_value_scan(text, value);
}

gml_value gml_value_numeric(gml_value value) {
    if (!value.text)
        return value;
    const char *digits = value.text + (*value.text == '-');
    if (!gml_glob_matches("0x?*", digits) || digits[2 + strspn(digits + 2, "0123456789abcdefABCDEF")])
        return value;
    gml_value_scan(value.text, &value);
    return value;
}

bool gml_value_equals(gml_value a, gml_value b) {
    if (a.text || b.text)
        return a.text && b.text && strcmp(a.text, b.text) == 0;
    return a.number == b.number && a.rest == b.rest;
}

bool gml_value_magnitude(gml_value value, uint64_t *magnitude) {
    value = absolute(value);
    if (value.text || !is_whole(value) || !gml_value_is_less(value, plain(0x1p64)))
        return false;
    *magnitude = (value.number == 0x1p64 ? 0 : (uint64_t)value.number) + (uint64_t)(int64_t)value.rest;
    return true;
}

/* gml_scalar_write rounds toward zero. */
static void round_half_to_nearest(double number, void *half) {
    uint16_t toward_zero = 0;
    memcpy(&toward_zero, half, sizeof toward_zero);
    const uint16_t away = toward_zero + 1;
    double lead = fabs(number - gml_scalar_read(GML_F16, half)) - fabs(gml_scalar_read(GML_F16, &away) - number);
    if (lead > 0 || (lead == 0 && away % 2 == 0))
        memcpy(half, &away, sizeof away);
}

bool gml_value_store(gml_value value, gml_type type, void *to, gml_error *error) {
    if (gml_type_kind(type) == 'f' && gml_scalar_fits(type, value.number)) {
        gml_scalar_write(type, value.number, to);
        if (type == GML_F16)
            round_half_to_nearest(value.number, to);
        return true;
    }
    bool is_signed = gml_type_kind(type) == 'i';
    bool is_negative = value.number < 0;
    uint64_t most = UINT64_MAX >> (64 - 8 * gml_type_bytes(type) + is_signed);
    uint64_t magnitude = 0;
    if (gml_type_kind(type) == 'f' || !gml_value_magnitude(value, &magnitude) || (is_negative && !is_signed) ||
        magnitude - is_negative > most)
        return GML_FAIL(error, "cannot hold %s%s", gml_value_label(value).text,
                        value.rounded && gml_scalar_fits(type, value.number)
                            ? " exactly: past 2^53, only whole numbers are worked out without rounding"
                            : "");
    uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    memcpy(to, &bits, gml_type_bytes(type));
    return true;
}

gml_label gml_value_label(gml_value value) {
    uint64_t magnitude = 0;
    if (value.text)
        return gml_label_format("%s", value.text);
    if (fabs(value.number) >= 1e15 && gml_value_magnitude(value, &magnitude))
        return gml_label_format("%s%llu", value.number < 0 ? "-" : "", (unsigned long long)magnitude);
    if (value.number == 0 && !value.is_real) /* an integer has no negative zero */
        return (gml_label){"0"};
    gml_label label = gml_label_format("%.15g", value.number);
    for (int digits = 16; digits <= 17 && strtod(label.text, NULL) != value.number; digits++)
        label = gml_label_format("%.*g", digits, value.number);
    return label;
}

gml_label gml_value_literal(gml_value value) {
    gml_label label = gml_value_label(value);
    return value.is_real && !strpbrk(label.text, ".e") ? gml_label_format("%s.0", label.text) : label;
}
