/* The members of push constants and uniform blocks, whose values no one can guess. */
#include "manifest/infer/inferring.h"

#include <string.h>

/* "lights" gives "lights[1].colour" too. */
static bool gives(const char *key, const char *member) {
    const size_t length = strlen(key);
    return strncmp(key, member, length) == 0 && (!member[length] || strspn(member + length, ".["));
}

static const char *values_of(gml_arena *arena, const gml_member *member) {
    const gml_label type = gml_type_name(member->type);
    return member->count == 1 ? gml_arena_format(arena, "%s", type.text)
                              : gml_arena_format(arena, "%zu of %s", member->count, type.text);
}

static void find_missing(gml_inferring *job, const gml_block *block, const cJSON *values, gml_missing_kind kind,
                         const char *prefix) {
    if (!block->count || cJSON_IsArray(values))
        return;
    const char *all = "the SPIR-V has no names, so give all in order";
    for (size_t i = 0; i < block->count; i++) {
        const gml_member *member = &block->members[i];
        gml_nearest slip = {member->name};
        bool is_given = false;
        GML_EACH (value, values) {
            is_given |= gives(value->string, member->name);
            if (gml_same_letters(value->string, member->name) || strlen(member->name) > 3)
                gml_nearest_offer(&slip, value->string);
        }
        const char *what = values_of(job->arena, member);
        if (!*member->name)
            all = gml_arena_format(job->arena, "%s%s %s", all, i ? "," : ":", what);
        else if (!is_given)
            gml_add_missing(job, kind, gml_arena_format(job->arena, "%s%s", prefix, member->name),
                            slip.name ? gml_arena_format(job->arena, "%s; misspelt as '%s'?", what, slip.name) : what);
    }
    if (!*block->members[0].name)
        gml_add_missing(job, kind, *prefix ? gml_arena_format(job->arena, "%.*s", (int)strlen(prefix) - 1, prefix) : "",
                        all);
}

void gml_find_missing_push(gml_inferring *job) {
    find_missing(job, &job->shader.push, gml_json(job->experiment, "push"), GML_MISSING_PUSH, "");
}

static const char *without_block(const char *key, const char *block) {
    return gives(block, key) && key[strlen(block)] == '.' ? key + strlen(block) + 1 : key;
}

static cJSON *as_list(const cJSON *values) {
    cJSON *copy = cJSON_Duplicate(values, true);
    if (cJSON_IsArray(copy))
        return copy;
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, copy);
    return list;
}

cJSON *gml_uniform_values(gml_inferring *job, const gml_shader_binding *binding, const char *name) {
    const cJSON *given = job->desc->uniforms;
    const gml_block *block = &binding->block;
    size_t blocks = 0;
    for (size_t i = 0; i < job->shader.binding_count; i++)
        blocks += job->shader.bindings[i].descriptor == GML_UNIFORM_BUFFER;
    if (cJSON_IsArray(given) || (block->count && !*block->members[0].name && gml_json(given, name)))
        return as_list(cJSON_IsArray(given) ? given : gml_json(given, name));
    cJSON *values = cJSON_CreateObject();
    GML_EACH (value, given) {
        const char *key = without_block(value->string, name);
        bool is_member = false;
        for (size_t i = 0; i < block->count; i++)
            is_member |= gives(key, block->members[i].name);
        if (is_member && (key != value->string || !gml_json(values, key)))
            gml_json_set(values, key, cJSON_Duplicate(value, true));
    }
    find_missing(job, block, values, GML_MISSING_UNIFORM, blocks > 1 ? gml_arena_format(job->arena, "%s.", name) : "");
    return values;
}

bool gml_check_uniforms(gml_inferring *job, const cJSON *buffers) {
    GML_EACH (value, job->desc->uniforms) {
        bool is_used = false;
        GML_EACH (buffer, buffers) {
            const cJSON *values = gml_json(buffer, "values");
            const char *name = gml_json_text(buffer, "name");
            is_used |= cJSON_IsArray(values) ? !value->string || strcmp(value->string, name) == 0
                                             : value->string && gml_json(values, without_block(value->string, name));
        }
        if (!is_used)
            return GML_FAIL(job->error, "the shader uses no uniform block%s%s",
                            value->string ? " with the member " : "", value->string ? value->string : "");
    }
    return true;
}
