#include "base/text.h"

#include "base/arena.h"
#include "base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gml_text_append(gml_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t added = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (text->length + added >= text->capacity) {
        text->capacity = 2 * (text->length + added) + 64;
        text->data = gml_reallocate(text->data, text->capacity);
    }
    va_start(arguments, format);
    vsnprintf(text->data + text->length, added + 1, format, arguments);
    va_end(arguments);
    text->length += added;
}

gml_label gml_label_format(const char *format, ...) {
    gml_label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

gml_label gml_format_size(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < GML_COUNT(units); unit++)
        value /= 1024;
    return gml_label_format("%.4g %s", value, units[unit]);
}

gml_label gml_format_time(double ns) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 1000 && unit + 1 < GML_COUNT(units); unit++)
        ns /= 1000;
    int decimals = unit == 0 ? 0 : 1 + (ns < 100) + (ns < 10);
    return gml_label_format("%.*f %s", decimals, ns, units[unit]);
}

/* Returns what follows the number, or NULL. strtod alone would also take "nan", "inf" and hexadecimal. */
static const char *leading_number(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    size_t length = (size_t)(end - text);
    if (length == 0 || strspn(text, " 0123456789.eE+-") < length || !isfinite(*number))
        return NULL;
    return end + strspn(end, " ");
}

bool gml_parse_number(const char *text, double *number) {
    const char *rest = leading_number(text, number);
    return rest && !*rest;
}

bool gml_parse_size(const char *text, uint64_t *bytes, gml_error *error) {
    static const char prefixes[] = "kmgt";
    double number = 0;
    const char *unit = leading_number(text, &number);
    if (!unit)
        return GML_FAIL(error, "'%s' is not a size; write one like 4096, 64K, 256M or 1.5G", text);
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    const char *rest = prefix ? unit + 1 : unit;
    if (*rest && !gml_same_letters(rest, "b") && !(prefix && gml_same_letters(rest, "ib")))
        return GML_FAIL(error, "'%s' has the unknown unit '%s'; the units are K, M, G and T", text, unit);
    if (prefix)
        number = floor(ldexp(number, 10 * (int)(prefix - prefixes + 1)));
    if (number < 1 || number > (double)(1024 * GML_GIB) || number != floor(number))
        return GML_FAIL(error, "'%s' is not a whole number of bytes from 1 to 1T", text);
    *bytes = (uint64_t)number;
    return true;
}

bool gml_is_identifier(const char *text) {
    const char *at = text;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return at > text && !*at && !isdigit((unsigned char)*text);
}

bool gml_ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

bool gml_same_letters(const char *a, const char *b) {
    while (*a && same_letter(*a, *b))
        a++, b++;
    return *a == *b;
}

bool gml_glob_matches(const char *glob, const char *text) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (*glob == '?' || same_letter(*glob, *text)) {
            glob++, text++;
        } else if (after_star) {
            glob = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !glob[strspn(glob, "*")];
}

/* Edits that turn `typed` into any part of `name`, so that "aos_vs_sao" finds "06_aos_vs_soa". */
static size_t edits_to_part(const char *typed, const char *name) {
    size_t row[128] = {0};
    size_t length = GML_MIN(strlen(name), GML_COUNT(row) - 1);
    for (size_t i = 0; typed[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + !same_letter(typed[i], name[j - 1]);
            size_t shifted = GML_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = GML_MIN(replaced, shifted);
        }
    }
    size_t fewest = row[0];
    for (size_t j = 1; j <= length; j++)
        fewest = GML_MIN(fewest, row[j]);
    return fewest;
}

void gml_nearest_offer(gml_nearest *nearest, const char *name) {
    size_t distance = 256 * edits_to_part(nearest->typed, name) + strlen(name); /* ties go to the shorter */
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

gml_label gml_nearest_hint(const gml_nearest *nearest) {
    return nearest->name ? gml_label_format("; did you mean '%s'?", nearest->name) : (gml_label){""};
}
