#pragma once

#include <stdbool.h>

#if defined(__MINGW32__)
#define GML_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define GML_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define GML_PRINTF(at)
#endif

/* Why a call returned false or NULL, in words meant for the user: one printable line of UTF-8. */
typedef struct gml_error {
    char text[1024];
    bool unsupported; /* the device lacks something: a case is skipped, not failed */
} gml_error;

/* The arguments may include error->text, to put a cause in context. */
void gml_error_set(gml_error *error, bool unsupported, const char *format, ...) GML_PRINTF(3);

/* Both are false, for `return GML_FAIL(...)`. */
#define GML_FAIL(error, ...) (gml_error_set(error, false, __VA_ARGS__), false)
#define GML_UNSUPPORTED(error, ...) (gml_error_set(error, true, __VA_ARGS__), false)

/* One printable line on standard error. Only the format's first letter can be a line break. */
void gml_log(const char *format, ...) GML_PRINTF(1);

/* Replaces control characters, which would steer a terminal, and the bytes past ASCII unless all of it is UTF-8. */
void gml_make_printable(char *text);
