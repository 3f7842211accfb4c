#pragma once

#include "base/arena.h"
#include "case/value.h"

#include <cjson/cJSON.h>

/* NULL for a file that is not JSON in UTF-8. The error gives line, column and likely cause, and leaves the name to
   the caller. Release with cJSON_Delete. */
cJSON *gml_json_read(const char *path, gml_error *error);
cJSON *gml_json_read_up_to(const char *path, unsigned most_mib, gml_error *error);
/* The same for a text in memory. */
cJSON *gml_json_parse(const char *text, gml_error *error);

/* cJSON keeps only a double, which rounds a large integer and forgets that 2.0 was a float. These functions keep such a
   number as a node of the type cJSON_Raw, which prints as it was read. */
static inline bool gml_json_is_number(const cJSON *node) { return cJSON_IsNumber(node) || cJSON_IsRaw(node); }
/* Of a number, a string or a boolean. */
gml_value gml_json_value(const cJSON *node);
/* 0 unless the object has a number under the key. */
static inline double gml_json_number(const cJSON *object, const char *key) {
    const cJSON *node = cJSON_GetObjectItemCaseSensitive(object, key);
    return gml_json_is_number(node) ? gml_json_value(node).number : 0;
}
cJSON *gml_json_create(gml_value value);

/* json_edit.c */
/* Adds or replaces a member, and takes the value over. */
void gml_json_set(cJSON *object, const char *key, cJSON *value);
/* The member, which is made an object if it is none. */
cJSON *gml_json_object(cJSON *owner, const char *key);
/* For people to edit: what fits on a line stays on one. */
const char *gml_json_print(gml_arena *arena, const cJSON *document);
