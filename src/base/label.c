/* Apart from text.c, since the system's layer makes labels, and text.c rests on that layer. */
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

gml_label gml_label_format(const char *format, ...) {
    gml_label label;
    va_list arguments;
    va_start(arguments, format);
    size_t wanted = (size_t)vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    if (wanted >= sizeof label.text) { /* the last letter goes too, since the cut may have split its bytes */
        size_t end = sizeof label.text - 2;
        while (end && (label.text[end] & 0xC0) == 0x80)
            end--;
        label.text[end] = 0;
    }
    return label;
}
