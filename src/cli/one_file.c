#include "cli/one_file.h"

#include "base/file.h"
#include "base/os.h"
#include "cli/settings.h"
#include "manifest/custom/variant.h"
#include "manifest/infer/infer.h"
#include "manifest/json_file.h"

#include <stdlib.h>
#include <string.h>

static void tell_missing(gml_inference *found, const char *shader) {
    static const char *const forms[][2] = {[GML_MISSING_THREADS] = {"--threads ", "X[,Y[,Z]]"},
                                           [GML_MISSING_WORKGROUP] = {"--workgroup ", "X[,Y[,Z]]"},
                                           [GML_MISSING_MACRO] = {"--define ", "V"},
                                           [GML_MISSING_PUSH] = {"--push ", "V"},
                                           [GML_MISSING_UNIFORM] = {"--uniform ", "V"},
                                           [GML_MISSING_COUNT] = {"--count ", "N"},
                                           [GML_MISSING_EXTENT] = {"--set ", "X[,Y[,Z]]"},
                                           [GML_MISSING_INIT] = {"--init ", "V"}};
    gml_log("error: %s needs %s that cannot be guessed:", shader, found->missing_count > 1 ? "values" : "a value");
    for (const gml_missing *each = found->missing; each < found->missing + found->missing_count; each++)
        gml_log("  %-28s  %s%s",
                gml_arena_format(&found->arena, "%s%s%s%s%s", forms[each->kind][0], each->name,
                                 each->kind == GML_MISSING_EXTENT ? ".extent" : "", *each->name ? "=" : "",
                                 forms[each->kind][1]),
                each->what, each->kind == GML_MISSING_MACRO ? "; --tune tries several values" : "");
}

static void tell_assumptions(const gml_inference *found, gml_watch *watch) {
    uint64_t key = GML_HASH_START;
    int width = 0;
    for (const gml_assumption *each = found->assumptions; each < found->assumptions + found->assumption_count; each++) {
        key = gml_hash(gml_hash(key, each->subject, strlen(each->subject)), each->text, strlen(each->text));
        width = GML_MAX(width, (int)strlen(each->subject));
    }
    if (key == watch->assumptions_key || !found->assumption_count)
        return;
    watch->assumptions_key = key;
    gml_log("Assumed (--count, --init, --expect and --set change it):");
    for (size_t i = 0; i < found->assumption_count; i++)
        gml_log("  %-*s  %s", width, found->assumptions[i].subject, found->assumptions[i].text);
}

/* It is there to be edited, so a file that holds anything else stays. That goes for every input too. */
static bool save_manifest(gml_arena *arena, const char *path, const char *text, gml_error *error) {
    if (gml_os_path_kind(path) == GML_PATH_FILE && gml_os_file_bytes(path)) {
        const char *old = gml_read_file(arena, path, &(size_t){0}, error);
        if (!old || strcmp(old, text) != 0)
            return GML_FAIL(error, "--write-manifest: '%s' exists; remove it, or choose another name", path);
    }
    if (!gml_write_text(path, text, error))
        return false;
    gml_log("Saved the manifest as %s", path);
    return true;
}

static cJSON *start_manifest(gml_arena *arena, const char *shader, gml_settings *settings) {
    const char *name = gml_path_name(shader);
    const char *stem = gml_arena_format(arena, "%.*s", (int)(1 + strcspn(name + 1, ".")), name);
    const char *shader_dir = gml_path_from(arena, settings->folder, gml_path_folder(arena, shader));
    cJSON *root = cJSON_CreateObject();
    if (strcmp(shader_dir, ".") != 0)
        cJSON_AddStringToObject(root, "shader_dir", shader_dir);
    cJSON *experiment = settings->experiment = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(root, "experiments"), experiment);
    cJSON_AddStringToObject(experiment, "id", stem);
    cJSON_AddStringToObject(experiment, "workload", "custom");
    cJSON_AddStringToObject(experiment, "shader", name);
    cJSON_AddNullToObject(experiment, "baseline");
    cJSON *variant = cJSON_CreateObject();
    cJSON_AddStringToObject(variant, "name", stem);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(experiment, "variants"), variant);
    return root;
}

static bool adopt(gml_options *options, const gml_inference_desc *desc, gml_manifest *manifest, gml_error *error) {
    cJSON *experiment = gml_json(desc->manifest, "experiments")->child;
    cJSON_AddItemToObject(experiment, "variants", cJSON_DetachItemFromObject(experiment, "variants"));
    if (!gml_manifest_adopt(manifest, cJSON_Duplicate(desc->manifest, true), desc->path, desc->schema_path, error))
        return false;
    const char *mistake = manifest->experiments->variants->custom->mistake;
    if (mistake)
        return GML_FAIL(error, "%s", mistake);
    return !options->write_manifest || save_manifest(&options->arena, options->write_manifest,
                                                     gml_json_print(&options->arena, desc->manifest), error);
}

static bool is_shader(const char *path, gml_error *error) {
    if (gml_glob_matches("*.json", path))
        return GML_FAIL(error, "'%s' is no shader; give a manifest with --manifest", path);
    return gml_os_path_kind(path) == GML_PATH_FILE || GML_FAIL(error, "there is no shader file '%s'", path);
}

bool gml_load_one_file(gml_options *options, const char *data_dir, gml_watch *watch, gml_manifest *manifest) {
    gml_arena *arena = &options->arena;
    gml_error error = {0};
    if (!is_shader(options->shader, &error)) {
        gml_log("error: %s", error.text);
        return false;
    }
    const char *path = options->write_manifest ? options->write_manifest : options->shader;
    gml_settings settings = {.keys = cJSON_CreateObject(), .folder = gml_path_folder(arena, path)};
    gml_inference found = {0};
    gml_inference_desc desc = {start_manifest(arena, options->shader, &settings), path,
                               gml_path_join(arena, data_dir, GML_MANIFEST_SCHEMA),
                               gml_path_join(arena, data_dir, "shaders/include"), settings.keys};
    bool ok = (path == options->shader || gml_can_write(path, &error)) && gml_read_settings(options, &settings, &error);
    desc.uniforms = settings.uniforms;
    desc.count = settings.count;
    desc.shader_alone = options->compile_only;
    ok = ok && gml_infer(&found, &desc, &error);
    gml_watch_files(watch, found.files);
    if (found.missing_count)
        tell_missing(&found, options->shader);
    else if (ok)
        tell_assumptions(&found, watch);
    ok = ok && (found.missing_count || adopt(options, &desc, manifest, &error));
    if (!ok)
        gml_log("error: %s", error.text);
    ok &= !found.missing_count;
    gml_arena_free(&found.arena);
    cJSON_Delete(desc.manifest);
    cJSON_Delete(settings.keys);
    cJSON_Delete(settings.uniforms);
    cJSON_Delete(settings.count);
    return ok;
}
