#include "manifest/axis.h"

#include "base/numbers.h"
#include "base/os.h"
#include "manifest/json_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool gml_read_size(const cJSON *source, uint64_t *size, gml_error *error) {
    return gml_parse_size(cJSON_IsString(source) ? source->valuestring
                                                 : gml_label_format("%.17g", source->valuedouble).text,
                          size, error);
}

/* It may become a line of a shader. */
static bool check_line(const char *text, gml_error *error) {
    if (strpbrk(text, "\r\n"))
        return GML_FAIL(error, "a value cannot hold a line break; put a long macro in a 'preamble' file");
    return !gml_ends_with(text, "\\") || GML_FAIL(error, "a value cannot end in a backslash");
}

bool gml_axis_value(const char *name, const cJSON *source, uint64_t size, gml_value *value, gml_error *error) {
    const char *text = cJSON_GetStringValue(source);
    *value = gml_json_value(source);
    if (strcmp(name, "cache") == 0) {
        *value = (gml_value){text && gml_same_letters(text, "cold") ? "cold" : "warm"};
        return (text && gml_same_letters(text, value->text)) || GML_FAIL(error, "the cache is 'cold' or 'warm'");
    }
    if (gml_is_size_name(name)) {
        bool ok = (text && gml_same_letters(text, "size")) || gml_read_size(source, &size, error);
        *value = (gml_value){.number = (double)size};
        return ok;
    }
    return !text || gml_value_parse(text, value) /* a number in quotes */ || check_line(text, error);
}

gml_value gml_checked_value(const char *name, const cJSON *source, uint64_t size) {
    gml_value value;
    gml_error impossible;
    gml_axis_value(name, source, size, &value, &impossible);
    return value;
}

static bool check_name(const char *name, gml_error *error) {
    return gml_is_identifier(name) || GML_FAIL(error, "a name takes ASCII letters, digits and '_', and no digit first");
}

bool gml_macro_check(const cJSON *source, gml_error *error) {
    static const char name_letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    const char *key = source->string;
    const char *rest = key + strspn(key, name_letters);
    if (rest == key || isdigit((unsigned char)*key) || (*rest && rest[strspn(rest, " ")] != '('))
        return check_name(key, error);
    if (*rest && (strpbrk(strchr(rest, '(') + 1, "()\r\n/\\") != rest + strlen(rest) - 1 || !gml_ends_with(rest, ")")))
        return GML_FAIL(error, "write a macro's parameters as in load(b,i)");
    return !cJSON_IsString(source) || check_line(source->valuestring, error);
}

bool gml_define_check(const cJSON *source, gml_error *error) {
    gml_value value;
    return gml_macro_check(source, error) && gml_axis_value(source->string, source, 1, &value, error);
}

static const cJSON *listed_values(const cJSON *source) {
    return cJSON_IsArray(source) ? source : gml_json(source, "values");
}

bool gml_axis_check(const cJSON *source, gml_error *error) {
    const cJSON *const lists[] = {listed_values(source), gml_json(source, "quick")};
    const cJSON *range = gml_json(source, "range");
    gml_value value;
    if (!check_name(source->string, error))
        return false;
    for (size_t i = 0; i < GML_COUNT(lists); i++)
        GML_EACH (item, lists[i])
            if (!gml_axis_value(source->string, item, 1, &value, error))
                return false;
    if (!range)
        return lists[0] || GML_FAIL(error, "the key 'values' is missing");
    if (!gml_is_size_name(source->string))
        return GML_FAIL(error, "only an axis whose name ends in _bytes takes a range");
    return gml_axis_value(source->string, gml_json(range, "from"), 1, &value, error);
}

bool gml_axis_has(const gml_axis *axis, gml_value value) {
    for (size_t i = 0; i < axis->count; i++)
        if (gml_value_equals(axis->values[i], value))
            return true;
    return false;
}

static void add_value(gml_arena *arena, gml_axis *axis, gml_value value) {
    if (!gml_axis_has(axis, value))
        *GML_APPEND(arena, axis->values, axis->count) = value;
}

static int by_number(const void *a, const void *b) {
    double difference = ((const gml_value *)a)->number - ((const gml_value *)b)->number;
    return (difference > 0) - (difference < 0);
}

static void add_range(gml_arena *arena, const cJSON *range, uint64_t size, gml_axis *axis) {
    uint64_t value = (uint64_t)gml_checked_value(axis->name, gml_json(range, "from"), size).number;
    double factor = gml_json(range, "factor")->valuedouble;
    for (; value < size; value = (uint64_t)GML_MIN((double)value * factor, (double)size))
        add_value(arena, axis, (gml_value){.number = (double)value});
    add_value(arena, axis, (gml_value){.number = (double)size});
}

gml_axis gml_axis_read(gml_arena *arena, const cJSON *source, uint64_t size, bool quick) {
    gml_axis axis = {.name = source->string};
    const cJSON *quick_values = quick ? gml_json(source, "quick") : NULL;
    const cJSON *values = quick_values ? quick_values : listed_values(source);
    bool of_sizes = gml_is_size_name(axis.name);
    GML_EACH (item, values) {
        gml_value value = gml_checked_value(axis.name, item, size);
        if (!of_sizes || value.number <= (double)size)
            add_value(arena, &axis, value);
    }
    if (!quick_values && gml_json(source, "range"))
        add_range(arena, gml_json(source, "range"), size, &axis);
    if (of_sizes && !axis.count)
        add_value(arena, &axis, (gml_value){.number = (double)size});
    if (of_sizes)
        qsort(axis.values, axis.count, sizeof *axis.values, by_number);
    return axis;
}

bool gml_axis_replace(gml_arena *arena, gml_axis *axis, const char *const *typed, size_t count, uint64_t size,
                      gml_error *error) {
    if (count > GML_MAX_AXIS_VALUES)
        return GML_FAIL(error, "there are more than the limit of %d values", GML_MAX_AXIS_VALUES);
    bool of_numbers = true;
    for (size_t i = 0; i < axis->count; i++)
        of_numbers &= !axis->values[i].text;
    *axis = (gml_axis){.name = axis->name};
    for (size_t i = 0; i < count; i++) {
        gml_value value;
        if (!gml_axis_value(axis->name, GML_JSON_TEXT(typed[i]), size, &value, error))
            return false;
        if (value.text && (of_numbers || !gml_os_is_utf8(value.text)))
            return GML_FAIL(error, "'%s' is not %s", typed[i], of_numbers ? "a number" : "UTF-8");
        add_value(arena, axis, value);
    }
    return true;
}
