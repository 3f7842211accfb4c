/* A buffer for each of the shader's bindings, with the user's keys over the inferred ones. */
#include "manifest/infer/inferring.h"

#include <string.h>

static const char *unused_name(gml_inferring *job, const cJSON *earlier, uint32_t slot) {
    const gml_shader_binding *binding = &job->shader.bindings[slot];
    const char *name = job->uses.of[slot].name;
    bool is_free = name && gml_is_identifier(name);
    GML_EACH (buffer, earlier)
        is_free = is_free && strcmp(gml_json_text(buffer, "name"), name) != 0;
    if (is_free)
        return name;
    return binding->set ? gml_arena_format(job->arena, "set%u_binding%u", binding->set, binding->binding)
                        : gml_arena_format(job->arena, "binding%u", binding->binding);
}

static const char *format_of(const gml_shader_binding *binding) {
    if (binding->format != GML_FORMAT_COUNT)
        return gml_format_about(binding->format)->name;
    if (binding->texel_kind == 'f')
        return "rgba8";
    return binding->texel_kind == 'u' ? "rgba8ui" : "rgba8i";
}

static gml_element_type declare(gml_inferring *job, uint32_t slot, const char *name, cJSON *buffer) {
    const gml_shader_binding *binding = &job->shader.bindings[slot];
    cJSON_AddStringToObject(buffer, "name", name);
    if (binding->set)
        cJSON_AddNumberToObject(buffer, "set", binding->set);
    cJSON_AddNumberToObject(buffer, "binding", binding->binding);
    if (binding->descriptor == GML_STORAGE_BUFFER)
        return gml_infer_type(&job->uses.of[slot], buffer);
    if (binding->descriptor == GML_UNIFORM_BUFFER)
        cJSON_AddItemToObject(buffer, "values", gml_uniform_values(job, binding, name));
    else if (binding->descriptor == GML_SAMPLER)
        cJSON_AddStringToObject(buffer, "type", "sampler");
    else
        cJSON_AddStringToObject(buffer, "format", format_of(binding));
    return (gml_element_type){1};
}

/* The entry of "buffer" or of "buffer.field". The names that were passed over are listed for a message. */
static cJSON *find_entry(gml_inferring *job, const cJSON *list, const char *prefix, const char *wanted,
                         const char **names) {
    for (cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
        const char *name = gml_arena_format(job->arena, "%s%s", prefix, gml_json_text(entry, "name"));
        if (strcmp(name, wanted) == 0)
            return entry;
        *names = gml_arena_format(job->arena, "%s%s%s", *names, **names ? ", " : "", name);
        cJSON *field =
            find_entry(job, gml_json(entry, "fields"), gml_arena_format(job->arena, "%s.", name), wanted, names);
        if (field)
            return field;
    }
    return NULL;
}

static bool apply_keys(gml_inferring *job, const cJSON *buffers) {
    GML_EACH (keys, job->desc->keys) {
        const char *names = "";
        cJSON *entry = find_entry(job, buffers, "", keys->string, &names);
        if (!entry)
            return GML_FAIL(job->error, "the shader uses no buffer '%s'; it has %s", keys->string,
                            *names ? names : "none");
        GML_EACH (key, keys) {
            if (strcmp(key->string, "name") == 0 || strcmp(key->string, "fields") == 0)
                return GML_FAIL(job->error, "'%s' comes from the shader; only a manifest can change it", key->string);
            if (strcmp(key->string, "type") == 0 && !cJSON_IsString(key))
                return GML_FAIL(job->error, "the type of '%s' must be a name, such as f32x4", keys->string);
            if (strcmp(key->string, "type") == 0) {
                cJSON_DeleteItemFromObjectCaseSensitive(entry, "fields");
                cJSON_DeleteItemFromObjectCaseSensitive(entry, "rules");
            }
            gml_json_set(entry, key->string, cJSON_Duplicate(key, true));
        }
    }
    return true;
}

static bool holds_data(const gml_shader_binding *binding) {
    return binding->descriptor != GML_UNIFORM_BUFFER && binding->descriptor != GML_SAMPLER;
}

/* The slot that has this place in the order of sets and bindings. */
static uint32_t slot_at(const gml_shader *shader, uint32_t place) {
    const gml_shader_binding *end = shader->bindings + shader->binding_count;
    for (const gml_shader_binding *own = shader->bindings;; own++) {
        uint32_t before = 0;
        for (const gml_shader_binding *other = shader->bindings; other < end; other++)
            before += other->set < own->set || (other->set == own->set && other->binding < own->binding);
        if (before == place)
            return own->slot;
    }
}

static void complete(gml_inferring *job, const gml_element_type *types, cJSON *const *all) {
    const gml_shader_binding *bindings = job->shader.bindings;
    const uint32_t count = (uint32_t)job->shader.binding_count;
    for (uint32_t slot = 0; slot < count; slot++) {
        if (gml_is_image_descriptor(bindings[slot].descriptor))
            gml_infer_extent(job, &bindings[slot], all[slot]);
        else if (holds_data(&bindings[slot]))
            gml_infer_count(job, &job->uses.of[slot], types[slot], all[slot]);
    }
    for (uint32_t place = 0; place < count; place++) { /* an index needs the size of what it indexes */
        const uint32_t slot = slot_at(&job->shader, place);
        if (!holds_data(&bindings[slot]))
            continue;
        gml_infer_contents(job, slot, types, all);
        gml_assume(job, gml_amount_text(job->arena, gml_json(all[slot], "name")),
                   gml_arena_format(job->arena, "%s%s", gml_buffer_summary(job->arena, all[slot]),
                                    bindings[slot].length > 1 ? "; it fills the whole array" : ""));
    }
}

static bool add_buffers(gml_inferring *job) {
    cJSON *all[GML_MAX_SLOTS] = {0};
    gml_element_type types[GML_MAX_SLOTS] = {0};
    cJSON *buffers = cJSON_CreateArray();
    gml_json_set(job->experiment, "buffers", buffers);
    for (uint32_t place = 0; place < job->shader.binding_count; place++) {
        const uint32_t slot = slot_at(&job->shader, place);
        const char *name = unused_name(job, buffers, slot);
        cJSON_AddItemToArray(buffers, all[slot] = cJSON_CreateObject());
        types[slot] = declare(job, slot, name, all[slot]);
    }
    if (!apply_keys(job, buffers))
        return false;
    complete(job, types, all);
    return gml_check_uniforms(job, buffers);
}

static bool infer(gml_inferring *job) {
    const bool has_size = gml_json(job->experiment, "threads") || gml_json(job->experiment, "groups");
    if (job->desc->shader_alone) {
        if (!has_size)
            cJSON_AddNumberToObject(job->experiment, "threads", 1);
        return gml_compile_first(job);
    }
    if (!has_size)
        gml_add_missing(job, GML_MISSING_THREADS, "", "how many threads to run");
    if (!gml_compile_first(job) || !gml_check_amounts(job) ||
        !gml_find_resource_uses(job->arena, &job->shader, &job->uses, job->error))
        return false;
    gml_find_missing_push(job);
    if (job->uses.by_address)
        gml_assume(job, "addresses", "no buffer stands behind them; only a manifest can give one, with 'address_of'");
    if (!gml_json(job->experiment, "bytes"))
        cJSON_AddStringToObject(job->experiment, "bytes", "traced");
    return add_buffers(job);
}

bool gml_infer(gml_inference *inference, const gml_inference_desc *desc, gml_error *error) {
    gml_inferring job = {inference, &inference->arena, desc, gml_json(desc->manifest, "experiments")->child,
                         .error = error};
    const bool ok = infer(&job);
    gml_manifest_free(&job.draft);
    return ok;
}
