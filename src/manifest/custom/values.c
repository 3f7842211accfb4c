/* Reads settings, numbers and names from a user's manifest. */
#include "manifest/custom/custom.h"
#include "manifest/expression.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gml_user_reject(gml_user_case *user, const char *format, ...) {
    gml_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    gml_error_set(&cause, false, "%s%s%s", user->place ? user->place : "", user->place ? ": " : "", cause.text);
    gml_reject(user->c, "%s", cause.text);
}

static const cJSON *first_of(const cJSON *a, const cJSON *b, const char *key) {
    return gml_json(a, key) ? gml_json(a, key) : gml_json(b, key);
}

const cJSON *gml_user_setting(const gml_user_case *user, const cJSON *pass, const char *key) {
    return gml_json(pass, key) ? gml_json(pass, key) : first_of(user->scope.variant, user->scope.entry, key);
}

const cJSON *gml_buffer_setting(const gml_user_buffer *buffer, const char *key) {
    return first_of(buffer->own, buffer->shared, key);
}

const cJSON *gml_field_setting(const gml_user_buffer *buffer, uint32_t field, const char *key) {
    const cJSON *own = gml_json(cJSON_GetArrayItem(buffer->fields, (int)field), key);
    return own ? own : gml_buffer_setting(buffer, key);
}

double gml_user_number(gml_user_case *user, const cJSON *value, const char *what) {
    gml_error error = {.text = "expected a number or an expression"};
    double number = cJSON_IsBool(value) ? cJSON_IsTrue(value) : value->valuedouble;
    if (cJSON_IsString(value) ? gml_evaluate(value->valuestring, &user->scope, &number, &error)
                              : cJSON_IsNumber(value) || cJSON_IsBool(value))
        return number;
    gml_user_reject(user, "%s: %s", what, error.text);
    return 1;
}

uint64_t gml_user_whole(gml_user_case *user, const cJSON *value, const char *what, uint64_t fallback, uint64_t min,
                        uint64_t max) {
    if (!value)
        return fallback;
    double number = gml_user_number(user, value, what);
    if (number == floor(number) && number >= (double)min && number <= (double)max)
        return (uint64_t)number;
    gml_user_reject(user, "%s is %.15g, but must be a whole number from %llu to %llu%s", what, number,
                    (unsigned long long)min, (unsigned long long)max,
                    number == floor(number) ? "" : "; ceil_div rounds up");
    return min;
}

const char *gml_user_text(gml_user_case *user, const char *text) {
    gml_arena *arena = &user->c->arena;
    gml_text filled = {0};
    const char *rest = text;
    for (const char *open = NULL; (open = strchr(rest, '{')) && strchr(open, '}'); rest = strchr(open, '}') + 1) {
        const char *inside = gml_arena_format(arena, "%.*s", (int)strcspn(open + 1, "}"), open + 1);
        const gml_value *named = gml_point_find(&user->scope, inside);
        gml_value value =
            named ? *named : (gml_value){.number = gml_user_number(user, GML_JSON_TEXT(inside), "in braces")};
        gml_text_append(&filled, "%.*s%s", (int)(open - rest), rest,
                        value.text ? value.text : gml_value_label(value).text);
    }
    const char *result = filled.data ? gml_arena_format(arena, "%s%s", filled.data, rest) : text;
    free(filled.data);
    return result;
}

gml_slot gml_user_one_buffer(gml_user_case *user, const char *name) {
    const gml_user_buffer *buffer = gml_user_buffer_named(user, name);
    if (buffer && (buffer->layout.part_count != 1 || buffer->shape.extent[0]))
        gml_user_reject(user, "'%s' is not one buffer", name);
    return buffer ? buffer->parts[0] : (gml_slot){0};
}

gml_user_buffer *gml_user_buffer_named(gml_user_case *user, const char *name) {
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < user->buffer_count; i++) {
        if (strcmp(user->buffers[i].name, name) == 0)
            return &user->buffers[i];
        gml_nearest_offer(&nearest, user->buffers[i].name);
    }
    gml_user_reject(user, "there is no buffer '%s'%s", name, gml_nearest_hint(&nearest).text);
    return NULL;
}
