#include "base/error.h"

#include "base/os.h"

#include <ctype.h>
#include <stdarg.h>

void gml_make_printable(char *text) {
    bool is_utf8 = gml_os_is_utf8(text);
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) || (!is_utf8 && (unsigned char)*text > 127))
            *text = isspace((unsigned char)*text) ? ' ' : '?';
}

void gml_error_set(gml_error *error, bool unsupported, const char *format, ...) {
    gml_error made = {.unsupported = unsupported};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    gml_make_printable(made.text);
    *error = made;
}

void gml_log(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    gml_make_printable(line + (*format == '\n'));
    fprintf(stderr, "%s\n", line);
}
