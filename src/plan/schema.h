/* Checks JSON against the part of JSON Schema that config/ uses, so that the format is stated once. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

/* Knows $ref, type, enum, minimum, minLength, properties, additionalProperties, required, items, minItems and
   maxItems. The error names the place, as in "experiments[2].variants[0]". Repeated keys are refused. */
bool gml_schema_check(const cJSON *schema, const cJSON *document, gml_error *error);

static inline const cJSON *gml_json(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NULL unless it is there and a string. */
static inline const char *gml_json_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(gml_json(object, key));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is declared here
#define GML_EACH(item, parent) for (const cJSON *item = (parent) ? (parent)->child : NULL; item; item = item->next)
