#include "base/text.h"

#include "base/arena.h"
#include "base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where `added` letters and a zero fit, at the text's old end. */
static char *extend(gml_text *text, size_t added) {
    if (text->length + added >= text->capacity) {
        text->capacity = 2 * (text->length + added) + 64;
        text->data = gml_reallocate(text->data, text->capacity);
    }
    text->length += added;
    return text->data + text->length - added;
}

void gml_text_append(gml_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t added = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(text, added), added + 1, format, arguments);
    va_end(arguments);
}

void gml_text_append_part(gml_text *text, const char *start, size_t length) {
    memcpy(extend(text, length), start, length);
    text->data[text->length] = 0;
}

gml_label gml_hash_label(uint64_t hash) { return gml_label_format("%016llx", (unsigned long long)hash); }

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

static int by_name(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

const char *gml_names_sort(const char **names, size_t count) {
    qsort((void *)names, count, sizeof *names, by_name);
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return names[i];
    return NULL;
}

bool gml_names_hold(const char **sorted, size_t count, const char *name) {
    return bsearch((const void *)&name, (const void *)sorted, count, sizeof *sorted, by_name) != NULL;
}

#define MAX_HINT_LENGTH 64

/* How many letters must be added, dropped, replaced or swapped to turn `typed` into `name`, or into any part of it. */
static size_t edits(const char *typed, const char *name, bool into_part) {
    uint8_t cost[MAX_HINT_LENGTH + 1][MAX_HINT_LENGTH + 1] = {0};
    size_t rows = strlen(typed);
    size_t columns = strlen(name);
    for (size_t j = 0; j <= columns && !into_part; j++)
        cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= rows; i++) {
        cost[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= columns; j++) {
            int fewest = GML_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            fewest = GML_MIN(fewest, cost[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]));
            if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) && same_letter(typed[i - 2], name[j - 1]))
                fewest = GML_MIN(fewest, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)fewest;
        }
    }
    size_t fewest = cost[rows][columns];
    for (size_t j = 0; j < columns && into_part; j++)
        fewest = GML_MIN(fewest, cost[rows][j]);
    return fewest;
}

void gml_nearest_offer(gml_nearest *nearest, const char *name) {
    size_t length = 0;
    while (length <= MAX_HINT_LENGTH && nearest->typed[length])
        length++;
    if (length > MAX_HINT_LENGTH || strlen(name) > MAX_HINT_LENGTH)
        return;
    /* A part counts so that "aos_vs_sao" finds "06_aos_vs_soa". Chance finds parts easily, so it must fit better. */
    size_t distance = edits(nearest->typed, name, false);
    bool is_near = distance <= length / 3 || (length >= 3 && edits(nearest->typed, name, true) <= length / 6);
    if (is_near && (!nearest->name || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

gml_label gml_nearest_hint(const gml_nearest *nearest) {
    return nearest->name ? gml_label_format("; did you mean '%s'?", nearest->name) : (gml_label){""};
}
