/* Builds JSON, and prints it as a person would write it. */
#include "manifest/json_file.h"

#include <stdlib.h>
#include <string.h>

#define LINE_WIDTH 120

void gml_json_set(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

cJSON *gml_json_object(cJSON *owner, const char *key) {
    if (!cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(owner, key)))
        gml_json_set(owner, key, cJSON_CreateObject());
    return cJSON_GetObjectItemCaseSensitive(owner, key);
}

static void append_plain(gml_text *text, const cJSON *node) {
    char *printed = cJSON_PrintUnformatted(node);
    gml_text_append(text, "%s", printed ? printed : "null");
    free(printed);
}

/* With an `indent` below 0, on one line. */
static void append_node(gml_text *text, const cJSON *node, int indent) {
    const size_t start = text->length;
    if (indent >= 0) {
        append_node(text, node, -1);
        const bool holds_scalars = cJSON_IsArray(node) && node->child && !node->child->child;
        if (!node->child || holds_scalars || text->length - start + (size_t)indent < LINE_WIDTH)
            return;
        text->length = start;
    }
    if (node->string) {
        append_plain(text, &(cJSON){.type = cJSON_String, .valuestring = node->string});
        gml_text_append(text, ": ");
    }
    if (!node->child) {
        append_plain(text, node);
        return;
    }
    const char *line_end = indent < 0 ? "" : "\n";
    gml_text_append(text, cJSON_IsArray(node) ? "[" : "{");
    for (const cJSON *child = node->child; child; child = child->next) {
        gml_text_append(text, "%s%*s", line_end, indent < 0 ? child != node->child : indent + 2, "");
        append_node(text, child, indent < 0 ? indent : indent + 2);
        gml_text_append(text, "%s", child->next ? "," : line_end);
    }
    gml_text_append(text, "%*s%s", indent < 0 ? 0 : indent, "", cJSON_IsArray(node) ? "]" : "}");
}

const char *gml_json_print(gml_arena *arena, const cJSON *document) {
    gml_text text = {0};
    append_node(&text, document, 0);
    const char *printed = gml_arena_format(arena, "%s\n", text.data);
    free(text.data);
    return printed;
}
