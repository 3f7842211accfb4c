#include "output/entry.h"

#include "base/file.h"

#include <string.h>

static void shorten_paths(cJSON *node, bool holds_paths) {
    static const char *const keys[] = {"shader", "file", "include_dirs"};
    for (size_t i = 0; node->string && i < GML_COUNT(keys); i++)
        holds_paths |= strcmp(node->string, keys[i]) == 0;
    if (holds_paths && cJSON_IsString(node)) {
        const char *shown = gml_path_shown(node->valuestring);
        memmove(node->valuestring, shown, strlen(shown) + 1);
    }
    for (cJSON *child = node->child; child; child = child->next)
        shorten_paths(child, holds_paths);
}

cJSON *gml_entry_json(const gml_experiment *experiment) {
    cJSON *entry = cJSON_Duplicate(experiment->entry, true);
    if (entry)
        shorten_paths(entry, false);
    return entry;
}
