#include "plan/axis.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_SIZE (256 * GML_MIB)
#define DEFAULT_QUICK_SIZE 1000036 /* 250009 words, so every tile size leaves a partial tile */

static bool read_size(const cJSON *source, uint64_t *size, gml_error *error) {
    gml_label number = gml_label_format("%.17g", source->valuedouble);
    return gml_parse_size(cJSON_IsString(source) ? source->valuestring : number.text, size, error);
}

bool gml_experiment_size(const cJSON *entry, bool quick, uint64_t *size, gml_error *error) {
    const cJSON *source = gml_json(entry, quick ? "quick_size" : "size");
    *size = quick ? DEFAULT_QUICK_SIZE : DEFAULT_SIZE;
    return !source || read_size(source, size, error) || GML_FAIL(error, "%s: %s", source->string, error->text);
}

bool gml_axis_value(const char *name, const cJSON *source, uint64_t size, gml_value *value, gml_error *error) {
    const char *text = cJSON_GetStringValue(source);
    *value = (gml_value){text, source->valuedouble};
    if (strcmp(name, "cache") == 0)
        return (text && (strcmp(text, "cold") == 0 || strcmp(text, "warm") == 0)) ||
               GML_FAIL(error, "the cache is 'cold' or 'warm'");
    if (gml_is_size_name(name)) {
        bool ok = (text && strcmp(text, "size") == 0) || read_size(source, &size, error);
        *value = (gml_value){.number = (double)size};
        return ok;
    }
    if (text && gml_parse_number(text, &value->number)) /* a number in quotes */
        value->text = NULL;
    return !text || !strpbrk(text, "\r\n") || GML_FAIL(error, "a value cannot hold a line break");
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

static bool add_range(gml_arena *arena, const cJSON *range, uint64_t size, gml_axis *axis, gml_error *error) {
    uint64_t value = 0;
    if (!gml_is_size_name(axis->name))
        return GML_FAIL(error, "only an axis whose name ends in _bytes takes a range");
    if (!read_size(gml_json(range, "from"), &value, error))
        return false;
    double factor = gml_json(range, "factor")->valuedouble;
    for (; value < size; value = (uint64_t)GML_MIN((double)value * factor, (double)size))
        add_value(arena, axis, (gml_value){.number = (double)value});
    add_value(arena, axis, (gml_value){.number = (double)size});
    return true;
}

bool gml_axis_read(gml_arena *arena, const cJSON *source, uint64_t size, bool quick, gml_axis *axis, gml_error *error) {
    *axis = (gml_axis){.name = source->string};
    if (!gml_is_identifier(axis->name))
        return GML_FAIL(error, "a name takes letters, digits and '_'");
    const cJSON *values = cJSON_IsArray(source) ? source : gml_json(source, "values");
    const cJSON *range = gml_json(source, "range");
    if (!values && !range)
        return GML_FAIL(error, "the key 'values' is missing");
    if (quick && gml_json(source, "quick")) {
        values = gml_json(source, "quick");
        range = NULL;
    }
    bool of_sizes = gml_is_size_name(axis->name);
    GML_EACH (item, values) {
        gml_value value;
        if (!gml_axis_value(axis->name, item, size, &value, error))
            return false;
        if (!of_sizes || value.number <= (double)size)
            add_value(arena, axis, value);
    }
    if (range && !add_range(arena, range, size, axis, error))
        return false;
    if (of_sizes && !axis->count)
        add_value(arena, axis, (gml_value){.number = (double)size});
    if (of_sizes)
        qsort(axis->values, axis->count, sizeof *axis->values, by_number);
    return true;
}

bool gml_axis_replace(gml_arena *arena, gml_axis *axis, const char *const *typed, size_t count, uint64_t size,
                      gml_error *error) {
    bool of_numbers = true;
    for (size_t i = 0; i < axis->count; i++)
        of_numbers &= !axis->values[i].text;
    *axis = (gml_axis){.name = axis->name};
    for (size_t i = 0; i < count; i++) {
        gml_value value;
        const cJSON source = {.type = cJSON_String, .valuestring = (char *)typed[i]};
        if (!gml_axis_value(axis->name, &source, size, &value, error))
            return false;
        if (of_numbers && value.text)
            return GML_FAIL(error, "'%s' is not a number", typed[i]);
        add_value(arena, axis, value);
    }
    return true;
}
