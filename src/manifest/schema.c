#include "manifest/schema.h"

#include "base/arena.h"
#include "base/text.h"
#include "manifest/json_file.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* One schema object's keywords, looked up once for all the items of a list. Any may be NULL. */
typedef struct rules {
    const cJSON *type, *choices, *minimum, *min_length, *format, *fewest, *most, *items, *properties, *others,
        *required;
} rules;

typedef struct checking {
    const cJSON *definitions;
    gml_arena arena;
    const char *place; /* of a fault; built from the inside out */
    gml_error *error;
} checking;

static rules rules_of(const checking *job, const cJSON *schema) {
    const char *reference = gml_json_text(schema, "$ref");
    if (reference)
        schema = gml_json(job->definitions, strrchr(reference, '/') + 1);
    return (rules){gml_json(schema, "type"),       gml_json(schema, "enum"),
                   gml_json(schema, "minimum"),    gml_json(schema, "minLength"),
                   gml_json(schema, "format"),     gml_json(schema, "minItems"),
                   gml_json(schema, "maxItems"),   gml_json(schema, "items"),
                   gml_json(schema, "properties"), gml_json(schema, "additionalProperties"),
                   gml_json(schema, "required")};
}

static const char *type_of(const cJSON *value) {
    if (cJSON_IsObject(value))
        return "object";
    if (cJSON_IsArray(value))
        return "array";
    if (cJSON_IsString(value))
        return "string";
    if (gml_json_is_number(value))
        return "number";
    return cJSON_IsBool(value) ? "boolean" : "null";
}

/* "a", or "a or b or c". */
static gml_label alternatives(const cJSON *list) {
    if (cJSON_IsString(list))
        return gml_label_format("%s", list->valuestring);
    gml_label words = {""};
    GML_EACH (word, list)
        words = gml_label_format("%s%s%s", words.text, words.text[0] ? " or " : "", word->valuestring);
    return words;
}

static bool is_among(const char *word, const cJSON *list) {
    GML_EACH (each, list)
        if (strcmp(each->valuestring, word) == 0)
            return true;
    return cJSON_IsString(list) && strcmp(list->valuestring, word) == 0;
}

bool gml_respell(char *text, const char *word) {
    const char *at = text + strspn(text, " ");
    for (const char *letter = word; *letter; letter++, at++)
        if (tolower((unsigned char)*at) != tolower((unsigned char)*letter))
            return false;
    if (at[strspn(at, " ")])
        return false;
    memcpy(text, word, strlen(word) + 1);
    return true;
}

/* cJSON_Delete frees the string whatever the type has become. */
static void unquote(const cJSON *type, cJSON *value) {
    if (is_among("number", type) && gml_parse_number(value->valuestring, &value->valuedouble)) {
        value->type = cJSON_Number;
        cJSON_SetNumberHelper(value, value->valuedouble);
    } else if (is_among("boolean", type) && gml_respell(value->valuestring, "true")) {
        value->type = cJSON_True;
    } else if (is_among("boolean", type) && gml_respell(value->valuestring, "false")) {
        value->type = cJSON_False;
    }
}

static bool check_choice(const cJSON *choices, cJSON *value, gml_error *error) {
    GML_EACH (choice, choices)
        if (cJSON_IsString(value) && gml_respell(value->valuestring, choice->valuestring))
            return true;
    return GML_FAIL(error, "must be %s", alternatives(choices).text);
}

static bool check_text(const char *text, bool is_path, gml_error *error) {
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) && (is_path || !strchr("\t\r\n", *text)))
            return GML_FAIL(error, "holds the control character U+%04X%s", (unsigned)*text,
                            is_path ? "; a backslash starts an escape, so write / or \\\\" : "");
    return true;
}

static bool check_value(const rules *by, cJSON *value, gml_error *error) {
    if (by->type && cJSON_IsString(value) && !is_among("string", by->type))
        unquote(by->type, value);
    if (by->type && !is_among(type_of(value), by->type))
        return GML_FAIL(error, "expected %s, found %s", alternatives(by->type).text, type_of(value));
    if (by->choices)
        return check_choice(by->choices, value, error);
    if (gml_json_is_number(value) && !isfinite(value->valuedouble))
        return GML_FAIL(error, "the number is too large");
    if (gml_json_is_number(value) && by->minimum && value->valuedouble < by->minimum->valuedouble)
        return GML_FAIL(error, "must be at least %g", by->minimum->valuedouble);
    if (cJSON_IsString(value) && by->min_length && !value->valuestring[0])
        return GML_FAIL(error, "must not be empty");
    if (cJSON_IsArray(value) && by->fewest && cJSON_GetArraySize(value) < by->fewest->valueint)
        return GML_FAIL(error, "needs at least %d item(s)", by->fewest->valueint);
    if (cJSON_IsArray(value) && by->most && cJSON_GetArraySize(value) > by->most->valueint)
        return GML_FAIL(error, "has more than the limit of %d items", by->most->valueint);
    return !cJSON_IsString(value) || check_text(value->valuestring, by->format != NULL, error);
}

static bool check_key(const rules *by, char *key, gml_error *error) {
    if (!cJSON_IsFalse(by->others))
        return check_text(key, false, error) || GML_FAIL(error, "the key '%.200s' %s", key, error->text);
    GML_EACH (known, by->properties)
        if (gml_respell(key, known->string))
            return true;
    gml_nearest nearest = {.typed = key};
    GML_EACH (known, by->properties)
        gml_nearest_offer(&nearest, known->string);
    return GML_FAIL(error, "unknown key '%.200s'%s", key, gml_nearest_hint(&nearest).text);
}

static bool check_keys(const rules *by, const cJSON *object, gml_error *error) {
    const char *keys[GML_MAX_KEYS];
    size_t count = 0;
    GML_EACH (member, object) {
        if (count == GML_MAX_KEYS)
            return GML_FAIL(error, "has more than the limit of %d keys", GML_MAX_KEYS);
        if (!check_key(by, member->string, error))
            return false;
        keys[count++] = member->string;
    }
    const char *repeated = gml_names_sort(keys, count);
    if (repeated)
        return GML_FAIL(error, "the key '%.200s' is given twice", repeated);
    GML_EACH (key, by->required)
        if (!gml_names_hold(keys, count, key->valuestring))
            return GML_FAIL(error, "the key '%s' is missing", key->valuestring);
    return true;
}

static bool check(checking *job, const rules *by, cJSON *value) {
    bool is_object = cJSON_IsObject(value);
    if (!check_value(by, value, job->error) || (is_object && !check_keys(by, value, job->error)))
        return false;
    if (!value->child)
        return true;
    const rules shared = rules_of(job, is_object ? by->others : by->items);
    size_t index = 0;
    for (cJSON *child = value->child; child; child = child->next, index++) {
        const cJSON *own = is_object ? gml_json(by->properties, child->string) : NULL;
        const rules inner = own ? rules_of(job, own) : shared;
        if (check(job, &inner, child))
            continue;
        job->place = is_object ? gml_arena_format(&job->arena, ".%.100s%.400s", child->string, job->place)
                               : gml_arena_format(&job->arena, "[%zu]%.400s", index, job->place);
        return false;
    }
    return true;
}

bool gml_schema_conform(const cJSON *schema, cJSON *document, gml_error *error) {
    checking job = {gml_json(schema, "$defs"), .place = "", .error = error};
    const rules top = rules_of(&job, schema);
    bool ok =
        check(&job, &top, document) || GML_FAIL(error, "%s: %s", *job.place ? job.place + 1 : "top level", error->text);
    gml_arena_free(&job.arena);
    return ok;
}
