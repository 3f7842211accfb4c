#include "output/entry.h"

#include "base/file.h"
#include "manifest/axis.h"
#include "manifest/default_size.h"

#include <stdlib.h>
#include <string.h>

static void shorten_paths(cJSON *node, bool holds_paths) {
    static const char *const keys[] = {"shader", "file", "preamble", "include_dirs"};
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

static cJSON *value_json(gml_value value) {
    return value.text ? cJSON_CreateString(value.text) : cJSON_CreateNumber(value.number);
}

/* A word that is no value of the axis stays as it is: "max", "size", or a variant's name. */
static cJSON *resolved_value(const char *axis, const cJSON *written) {
    gml_value value;
    gml_error no_value;
    bool is_value = strcmp(axis, "variant") != 0 && gml_axis_value(axis, written, 0, &value, &no_value) &&
                    (value.text || value.number > 0 || !gml_is_size_name(axis));
    return is_value ? value_json(value) : cJSON_Duplicate(written, false);
}

static cJSON *resolved_filter(const cJSON *written) {
    cJSON *filter = cJSON_CreateObject();
    GML_EACH (axis, written) {
        cJSON *values = cJSON_IsArray(axis) ? cJSON_CreateArray() : resolved_value(axis->string, axis);
        GML_EACH (item, axis)
            cJSON_AddItemToArray(values, resolved_value(axis->string, item));
        cJSON_AddItemToObject(filter, axis->string, values);
    }
    return filter;
}

static cJSON *with_resolved_filters(const cJSON *written) {
    static const char *const keys[] = {"only", "instead", "of", "over", "at"};
    cJSON *list = cJSON_Duplicate(written, true);
    for (cJSON *item = list ? list->child : NULL; item; item = item->next) {
        if (gml_json(item, "answer"))
            cJSON_ReplaceItemInObjectCaseSensitive(item, "answer", with_resolved_filters(gml_json(item, "answer")));
        for (size_t i = 0; i < GML_COUNT(keys); i++)
            if (gml_json(item, keys[i]))
                cJSON_ReplaceItemInObjectCaseSensitive(item, keys[i], resolved_filter(gml_json(item, keys[i])));
    }
    return list;
}

static cJSON *names_json(const gml_experiment *experiment) {
    const char *const names[] = {experiment->id, gml_id_after_number(experiment->id)};
    const char *const groups[] = {"all", experiment->track};
    const int group_count = experiment->track[0] ? 2 : 1;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "names", cJSON_CreateStringArray(names, names[1] ? 2 : 1));
    cJSON_AddItemToObject(object, "number",
                          names[1] ? cJSON_CreateNumber(strtod(experiment->id, NULL)) : cJSON_CreateNull());
    cJSON_AddItemToObject(object, "groups", cJSON_CreateStringArray(groups, experiment->enabled ? group_count : 0));
    return object;
}

static cJSON *baseline_json(const gml_experiment *experiment) {
    const char *variant = gml_baseline_variant(experiment);
    const cJSON *written = gml_json(experiment->entry, "baseline");
    if (variant)
        return cJSON_CreateString(variant);
    return cJSON_IsObject(written) ? resolved_filter(written) : cJSON_CreateNull();
}

cJSON *gml_resolved_json(const gml_experiment *experiment) {
    static const char *const lists[] = {"charts", "claims", "portrait", "mistakes"};
    cJSON *resolved = cJSON_CreateObject();
    cJSON_AddStringToObject(resolved, "id", experiment->id);
    cJSON_AddItemToObject(resolved, "answers_to", names_json(experiment));
    cJSON_AddItemToObject(resolved, "baseline", baseline_json(experiment));
    for (size_t i = 0; i < GML_COUNT(lists); i++)
        if (gml_json(experiment->entry, lists[i]))
            cJSON_AddItemToObject(resolved, lists[i], with_resolved_filters(gml_json(experiment->entry, lists[i])));
    return resolved;
}

static void add_axes(cJSON *object, const cJSON *owner, uint64_t size) {
    const cJSON *written = gml_json(owner, "axes");
    cJSON *axes = cJSON_AddObjectToObject(object, "axes");
    gml_arena arena = {0};
    GML_EACH (source, written) {
        const gml_axis axis = gml_axis_read(&arena, source, size, false);
        cJSON *values = cJSON_AddArrayToObject(axes, axis.name);
        for (size_t i = 0; i < axis.count; i++)
            cJSON_AddItemToArray(values, value_json(axis.values[i]));
    }
    gml_arena_free(&arena);
}

cJSON *gml_resolved_with_axes_json(const gml_experiment *experiment) {
    static const char *const lists[] = {"sweeps", "variants"};
    uint64_t size = 0;
    gml_error checked_on_loading;
    gml_experiment_size(experiment->entry, false, &size, &checked_on_loading);
    cJSON *resolved = gml_resolved_json(experiment);
    cJSON_AddItemToObject(resolved, "size_bytes",
                          experiment->has_size ? cJSON_CreateNumber((double)size) : cJSON_CreateNull());
    add_axes(resolved, experiment->entry, size);
    for (size_t i = 0; i < GML_COUNT(lists); i++) {
        const cJSON *owners = gml_json(experiment->entry, lists[i]);
        cJSON *list = cJSON_AddArrayToObject(resolved, lists[i]);
        GML_EACH (owner, owners) {
            cJSON *item = cJSON_CreateObject();
            if (gml_json_text(owner, "name"))
                cJSON_AddStringToObject(item, "name", gml_json_text(owner, "name"));
            add_axes(item, owner, size);
            cJSON_AddItemToArray(list, item);
        }
    }
    return resolved;
}
