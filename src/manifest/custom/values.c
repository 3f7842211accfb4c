/* Works a variant's numbers and texts out at the case's point. */
#include "manifest/custom/custom.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void gml_user_reject(gml_user_case *user, const char *format, ...) {
    gml_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    if (user->buffer_name)
        gml_error_set(&cause, false, "buffer %s: %s", user->buffer_name, cause.text);
    else
        gml_error_set(&cause, false, "%s%s%s", user->place ? user->place : "", user->place ? ": " : "", cause.text);
    gml_reject(user->c, "%s", cause.text);
}

gml_value gml_user_number(gml_user_case *user, const gml_expression *number, const char *what) {
    gml_value value = {0};
    gml_error error;
    if (!number || gml_expression_number(number, gml_user_scope(user), &value, &error))
        return value;
    gml_user_reject(user, "%s: %s", what, error.text);
    return (gml_value){.number = 1};
}

uint64_t gml_user_within(gml_user_case *user, gml_value number, const char *what, uint64_t min, uint64_t max) {
    uint64_t whole = 0;
    bool in_range = number.number >= (double)min && number.number <= (double)max;
    if (in_range && gml_value_magnitude(number, &whole))
        return whole;
    const char *hint = in_range ? "; it was rounded on the way, past 2^53" : "";
    gml_user_reject(user, "%s is %s, but must be a whole number from %llu to %llu%s", what,
                    gml_value_label(number).text, (unsigned long long)min, (unsigned long long)max,
                    number.number == floor(number.number) ? hint : "; ceil_div rounds up");
    return min;
}

uint64_t gml_user_whole(gml_user_case *user, const gml_expression *number, const char *what, uint64_t fallback,
                        uint64_t min, uint64_t max) {
    return number ? gml_user_within(user, gml_user_number(user, number, what), what, min, max) : fallback;
}

const char *gml_user_text(gml_user_case *user, const gml_template *text) {
    gml_error error;
    const char *filled = gml_template_fill(&user->c->arena, text, gml_user_scope(user), &error);
    if (!filled)
        gml_user_reject(user, "%s", error.text);
    return filled ? filled : "";
}

gml_slot gml_user_one_buffer(gml_user_case *user, const gml_custom_buffer *spec) {
    const gml_user_buffer *buffer = gml_user_buffer_of(user, spec);
    if (buffer->layout.part_count != 1 || buffer->shape.extent[0])
        gml_user_reject(user, "'%s' is not one buffer", spec->name);
    return buffer->parts[0];
}

gml_slot gml_user_addressed(gml_user_case *user, const gml_given *address) {
    gml_error error;
    const gml_custom_buffer *spec = gml_custom_buffer_named(user->variant, address->address_of, &error);
    if (!spec)
        gml_user_reject(user, "%s", error.text);
    gml_require(user->c, GML_FEATURE_BUFFER_ADDRESS);
    return spec ? gml_user_one_buffer(user, spec) : (gml_slot){0};
}

static double allowance(gml_user_case *user, const gml_expression *number, const char *what) {
    double value = gml_user_number(user, number, what).number;
    if (value < 0)
        gml_user_reject(user, "%s is %g, but cannot be negative", what, value);
    return value;
}

gml_field_rules gml_user_rules(gml_user_case *user, const gml_custom_field *field) {
    gml_field_rules rules = field->rules;
    rules.tolerance = allowance(user, field->tolerance, "tolerance");
    rules.atol = allowance(user, field->atol, "atol");
    rules.rtol = allowance(user, field->rtol, "rtol");
    return rules;
}
