#include "plan/schema.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct checking {
    const cJSON *definitions;
    gml_text place;
    gml_error *error;
} checking;

static const char *type_of(const cJSON *value) {
    if (cJSON_IsObject(value))
        return "object";
    if (cJSON_IsArray(value))
        return "array";
    if (cJSON_IsString(value))
        return "string";
    if (cJSON_IsNumber(value))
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

static bool check_value(const cJSON *schema, const cJSON *value, gml_error *error) {
    const cJSON *type = gml_json(schema, "type");
    const cJSON *choices = gml_json(schema, "enum");
    const cJSON *minimum = gml_json(schema, "minimum");
    const cJSON *fewest = gml_json(schema, "minItems");
    const cJSON *most = gml_json(schema, "maxItems");
    if (type && !is_among(type_of(value), type))
        return GML_FAIL(error, "expected %s, found %s", alternatives(type).text, type_of(value));
    if (choices && !(cJSON_IsString(value) && is_among(value->valuestring, choices)))
        return GML_FAIL(error, "must be %s", alternatives(choices).text);
    if (cJSON_IsNumber(value) && !isfinite(value->valuedouble))
        return GML_FAIL(error, "the number is too large");
    if (cJSON_IsNumber(value) && minimum && value->valuedouble < minimum->valuedouble)
        return GML_FAIL(error, "must be at least %g", minimum->valuedouble);
    if (cJSON_IsString(value) && gml_json(schema, "minLength") && !value->valuestring[0])
        return GML_FAIL(error, "must not be empty");
    if (cJSON_IsArray(value) && fewest && cJSON_GetArraySize(value) < fewest->valueint)
        return GML_FAIL(error, "needs at least %d item(s)", fewest->valueint);
    if (cJSON_IsArray(value) && most && cJSON_GetArraySize(value) > most->valueint)
        return GML_FAIL(error, "takes at most %d items", most->valueint);
    return true;
}

static bool check_keys(const cJSON *schema, const cJSON *object, gml_error *error) {
    const cJSON *properties = gml_json(schema, "properties");
    const int most_keys = 256; /* finding repeats is quadratic */
    if (cJSON_GetArraySize(object) > most_keys)
        return GML_FAIL(error, "has more than the limit of %d keys", most_keys);
    GML_EACH (member, object) {
        if (gml_json(object, member->string) != member)
            return GML_FAIL(error, "the key '%s' is given twice", member->string);
        if (gml_json(properties, member->string) || !cJSON_IsFalse(gml_json(schema, "additionalProperties")))
            continue;
        gml_nearest nearest = {.typed = member->string};
        GML_EACH (known, properties)
            gml_nearest_offer(&nearest, known->string);
        return GML_FAIL(error, "unknown key '%s'%s", member->string, gml_nearest_hint(&nearest).text);
    }
    const cJSON *required = gml_json(schema, "required");
    GML_EACH (key, required)
        if (!gml_json(object, key->valuestring))
            return GML_FAIL(error, "the key '%s' is missing", key->valuestring);
    return true;
}

/* On failure, job->place is left at the fault. */
static bool check(checking *job, const cJSON *schema, const cJSON *value) {
    const char *reference = gml_json_text(schema, "$ref");
    if (reference)
        schema = gml_json(job->definitions, strrchr(reference, '/') + 1);
    if (!check_value(schema, value, job->error) || (cJSON_IsObject(value) && !check_keys(schema, value, job->error)))
        return false;
    size_t length = job->place.length;
    size_t index = 0;
    GML_EACH (child, value) {
        const cJSON *inner = gml_json(schema, "items");
        if (cJSON_IsObject(value)) {
            inner = gml_json(gml_json(schema, "properties"), child->string);
            inner = inner ? inner : gml_json(schema, "additionalProperties");
            gml_text_append(&job->place, "%s%s", length ? "." : "", child->string);
        } else {
            gml_text_append(&job->place, "[%zu]", index++);
        }
        if (inner && !check(job, inner, child))
            return false;
        job->place.data[job->place.length = length] = 0;
    }
    return true;
}

bool gml_schema_check(const cJSON *schema, const cJSON *document, gml_error *error) {
    checking job = {gml_json(schema, "$defs"), .error = error};
    bool ok = check(&job, schema, document) ||
              GML_FAIL(error, "%s: %s", job.place.length ? job.place.data : "top level", error->text);
    free(job.place.data);
    return ok;
}
