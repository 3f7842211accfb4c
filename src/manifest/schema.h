/* Checks JSON against the part of JSON Schema that config/ uses, so that the format is stated once. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

#define GML_MAX_KEYS 256

/* Knows $ref, type, enum, minimum, minLength, properties, additionalProperties, required, items, minItems, maxItems
   and the format "path". Repeated keys and control characters are refused. The error names the place, as in
   "experiments[2].variants[0]".

   What is plain but spelt otherwise is rewritten as the schema has it: a key or a choice in other letter case or
   between spaces, and a number or a boolean in quotes. */
bool gml_schema_conform(const cJSON *schema, cJSON *document, gml_error *error);

/* Rewrites `text` to `word` if they differ at most in letter case and in spaces around it. */
bool gml_respell(char *text, const char *word);

static inline const cJSON *gml_json(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* NULL unless it is there and a string. */
static inline const char *gml_json_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(gml_json(object, key));
}

/* A value that lasts to the end of the block. */
#define GML_JSON_TEXT(text) (&(cJSON){.type = cJSON_String, .valuestring = (char *)(text)})

// NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is declared here
#define GML_EACH(item, parent) for (const cJSON *item = (parent) ? (parent)->child : NULL; item; item = item->next)
