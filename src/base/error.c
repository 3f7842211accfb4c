#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void gml_error_set(gml_error *error, bool unsupported, const char *format, ...) {
    gml_error made = {.unsupported = unsupported};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    *error = made;
}

void gml_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}
