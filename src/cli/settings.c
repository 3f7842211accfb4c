#include "cli/settings.h"

#include "base/file.h"
#include "base/os.h"
#include "cli/typed_values.h"

#include <string.h>

typedef struct reading {
    gml_arena *arena;
    gml_settings *settings;
    gml_error *error;
} reading;

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* False for a value that is NULL, as after an error. */
static bool put(cJSON *object, const char *key, cJSON *value) {
    if (value)
        gml_json_set(object, key, value);
    return value != NULL;
}

static const char *relative(const reading *job, const char *path) {
    return gml_path_from(job->arena, job->settings->folder, path);
}

static cJSON *file_value(const reading *job, const char *path) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "file", relative(job, path));
    return object;
}

static cJSON *init_value(const reading *job, const char *text) {
    const char *dots = strstr(text, "..");
    if (dots && dots > text && !strpbrk(text, "/\\")) {
        const char *bounds = gml_arena_format(job->arena, "%.*s,%s", (int)(dots - text), text, dots + 2);
        cJSON *range = gml_typed_list(job->arena, bounds, job->error);
        cJSON *object = range ? cJSON_CreateObject() : NULL;
        cJSON_AddItemToObject(object, "random", range);
        return object;
    }
    const char *dot = strrchr(text, '.');
    const bool has_extension = dot && *text != '{' && gml_is_identifier(dot + 1);
    const bool is_file = has_extension || (!gml_is_identifier(text) && gml_os_path_kind(text) == GML_PATH_FILE &&
                                           !gml_parse_number(text, &(double){0}));
    return is_file ? file_value(job, text) : gml_typed_value(job->arena, text, job->error);
}

static bool set_key(const reading *job, cJSON *owner, const char *key, const char *text) {
    if (!*text)
        return GML_FAIL(job->error, "'%s' has no value", key);
    if (is(key, "init"))
        return put(owner, key, init_value(job, text));
    if (is(key, "expect"))
        return put(owner, key, file_value(job, text));
    if (is(key, "preamble"))
        return put(owner, key, cJSON_CreateString(relative(job, text)));
    if (is(key, "include_dirs"))
        return GML_FAIL(job->error, "give each folder with --include");
    if (is(key, "ignore_channels"))
        return put(owner, key, gml_typed_list(job->arena, text, job->error));
    if (!is(key, "extent"))
        return put(owner, key, gml_typed_sides(job->arena, text, job->error));
    cJSON *sides = gml_typed_sides(job->arena, text, job->error);
    if (cJSON_IsArray(sides) || !sides)
        return put(owner, key, sides);
    cJSON *list = cJSON_CreateArray();
    return cJSON_AddItemToArray(list, sides) && put(owner, key, list);
}

/* KEY is the experiment's, and BUFFER.KEY a buffer's or a field's. */
static bool set_any_key(const reading *job, gml_assignment given) {
    static const char *const own[] = {"id",      "workload", "shader",   "variants",
                                      "buffers", "passes",   "bindings", "sweeps"};
    const char *dot = strrchr(given.name, '.');
    for (size_t i = 0; i < GML_COUNT(own); i++)
        if (gml_same_letters(given.name, own[i]))
            return GML_FAIL(job->error, "'%s' needs a manifest; --write-manifest saves one to edit", given.name);
    if (!dot)
        return set_key(job, job->settings->experiment, given.name, given.value);
    const char *buffer = gml_arena_format(job->arena, "%.*s", (int)(dot - given.name), given.name);
    return set_key(job, gml_json_object(job->settings->keys, buffer), dot + 1, given.value);
}

static bool assign(const reading *job, const char *option, gml_assignment given) {
    gml_settings *settings = job->settings;
    const bool is_block = is(option, "push") || is(option, "uniform");
    if (!given.name && !is_block && !is(option, "count"))
        return GML_FAIL(job->error, "'%s' is not NAME=VALUE", given.value);
    if (given.name && is(option, "set"))
        return set_any_key(job, given);
    if (given.name && (is(option, "count") || is(option, "init") || is(option, "expect")))
        return set_key(job, gml_json_object(settings->keys, given.name), option, given.value);
    const bool is_list = is(option, "tune") || (is_block && !given.name);
    cJSON *value = (is_list ? gml_typed_list : gml_typed_value)(job->arena, given.value, job->error);
    if (!value)
        return false;
    if (is(option, "count")) {
        cJSON_Delete(settings->count);
        settings->count = value;
        return !value->child || GML_FAIL(job->error, "'%s' is not one number", given.value);
    }
    cJSON *owner = is(option, "uniform") ? settings->uniforms : settings->experiment;
    const char *key = is(option, "constant") ? "constants" : option;
    return given.name ? put(gml_json_object(owner, key), given.name, value) : put(owner, key, value);
}

/* A macro's text may hold anything, so only a number is read. */
static bool define(const reading *job, const char *text) {
    const int length = (int)strcspn(text, "=");
    const char *typed = text[length] ? text + length + 1 : "1";
    cJSON *value = gml_typed_value(job->arena, typed, job->error);
    if (!gml_json_is_number(value)) {
        cJSON_Delete(value);
        value = cJSON_CreateString(typed);
    }
    return put(gml_json_object(job->settings->experiment, "defines"),
               gml_arena_format(job->arena, "%.*s", length, text), value);
}

static bool read_setting(const reading *job, const char *option, const char *text) {
    cJSON *experiment = job->settings->experiment;
    if (is(option, "threads") || is(option, "groups") || is(option, "workgroup"))
        return set_key(job, experiment, option, text);
    if (is(option, "define"))
        return define(job, text);
    if (is(option, "include")) {
        cJSON *folders = (cJSON *)gml_json(experiment, "include_dirs");
        cJSON_AddItemToArray(folders ? folders : cJSON_AddArrayToObject(experiment, "include_dirs"),
                             cJSON_CreateString(relative(job, text)));
        return true;
    }
    const gml_assignments all = gml_split_assignments(job->arena, text);
    for (size_t i = 0; i < all.count; i++)
        if (!assign(job, option, all.items[i]))
            return false;
    return true;
}

static bool read_all(const gml_options *options, const reading *job) {
    for (size_t i = 0; i < options->setting_count; i++) {
        const gml_setting_option *given = &options->settings[i];
        if (!read_setting(job, given->option + strlen("--"), given->value))
            return GML_FAIL(job->error, "%s: %s", given->option, job->error->text);
    }
    return true;
}

/* They become the manifest's own, so there is nothing left for them to replace. */
static bool take_axes(gml_request *request, const reading *job) {
    for (size_t i = 0; i < request->axis_count; i++) {
        const gml_axis_request *axis = &request->axes[i];
        cJSON *values = cJSON_CreateArray();
        put(gml_json_object(job->settings->experiment, "axes"), axis->name, values);
        for (size_t v = 0; v < axis->values.count; v++)
            if (!cJSON_AddItemToArray(values, gml_typed_value(job->arena, axis->values.items[v], job->error)))
                return GML_FAIL(job->error, "--axis: %s", job->error->text);
    }
    request->axis_count = 0;
    return true;
}

bool gml_read_settings(gml_options *options, gml_settings *settings, gml_error *error) {
    cJSON *holder = settings->uniforms = cJSON_CreateObject();
    const reading job = {&options->arena, settings, error};
    const bool ok = take_axes(&options->request, &job) && read_all(options, &job);
    settings->uniforms = cJSON_DetachItemFromObject(holder, "uniform");
    cJSON_Delete(holder);
    if (options->allow_stray_reads)
        put(settings->experiment, "allow_stray_reads", cJSON_CreateTrue());
    if (options->request.cache)
        put(settings->experiment, "cache", cJSON_CreateString(options->request.cache));
    return ok;
}

/* Gives whether the experiment or variant had the name. */
static bool retune(cJSON *owner, const cJSON *values, bool always) {
    cJSON *axes = (cJSON *)gml_json(owner, "axes");
    const bool has_name = gml_json(axes, values->string) || gml_json(gml_json(owner, "tune"), values->string);
    if (!cJSON_IsObject(owner) || !(has_name || always))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(axes, values->string);
    return put(gml_json_object(owner, "tune"), values->string, cJSON_Duplicate(values, true));
}

bool gml_tune_manifest(gml_options *options, cJSON *manifest, gml_error *error) {
    gml_settings settings = {cJSON_CreateObject()};
    const bool ok = read_all(options, &(reading){&options->arena, &settings, error});
    GML_EACH (experiment, gml_json(manifest, "experiments")) {
        const char *workload = gml_json_text(experiment, "workload");
        GML_EACH (values, gml_json(settings.experiment, "tune")) {
            bool is_a_variants = false;
            GML_EACH (variant, gml_json(experiment, "variants"))
                is_a_variants |= retune((cJSON *)variant, values, false);
            if (!workload || gml_same_letters(workload, "custom"))
                retune((cJSON *)experiment, values, !is_a_variants);
        }
    }
    cJSON_Delete(settings.experiment);
    return ok;
}
