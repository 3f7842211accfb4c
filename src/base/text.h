#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* A string that grows. Zero-initialise; release `data` with free(). */
typedef struct gml_text {
    char *data;
    size_t length, capacity;
} gml_text;

void gml_text_append(gml_text *text, const char *format, ...) GML_PRINTF(2);
void gml_text_append_part(gml_text *text, const char *start, size_t length);

/* A short string, returned by value. */
typedef struct gml_label {
    char text[96];
} gml_label;

gml_label gml_label_format(const char *format, ...) GML_PRINTF(1);
gml_label gml_hash_label(uint64_t hash);
gml_label gml_format_size(uint64_t bytes); /* "1.5 GiB" */
gml_label gml_format_time(double ns);      /* "12.30 us" */

/* A whole string as one finite decimal number. */
bool gml_parse_number(const char *text, double *number);
/* "4096", "64K", "1g", "1.5GiB": K, M, G and T are powers of 1024. At least one byte. */
bool gml_parse_size(const char *text, uint64_t *bytes, gml_error *error);

bool gml_is_identifier(const char *text);
bool gml_ends_with(const char *text, const char *suffix);

/* These ignore ASCII case. A glob knows * and ?. */
bool gml_same_letters(const char *a, const char *b);
bool gml_glob_matches(const char *glob, const char *text);

/* Sorts the names, for gml_names_hold. Gives one that is there twice, or NULL. */
const char *gml_names_sort(const char **names, size_t count);
bool gml_names_hold(const char **sorted, size_t count, const char *name);

/* Finds the known name nearest to a mistyped one: set `typed`, offer each name, read `name`. */
typedef struct gml_nearest {
    const char *typed, *name;
    size_t distance;
} gml_nearest;

void gml_nearest_offer(gml_nearest *nearest, const char *name);
/* "; did you mean 'name'?", or nothing if no name was near. */
gml_label gml_nearest_hint(const gml_nearest *nearest);
