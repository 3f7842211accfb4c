#include "plan/manifest.h"

#include "base/file.h"
#include "base/os.h"
#include "plan/axis.h"

#include <stdlib.h>
#include <string.h>

static cJSON *parse_file(gml_arena *arena, const char *path, gml_error *error) {
    const char *text = gml_read_text(arena, path, error);
    const char *stop = text;
    cJSON *root = text ? cJSON_ParseWithOpts(text, &stop, true) : NULL;
    if (root || !text)
        return root;
    unsigned line = 1;
    const char *line_start = text;
    for (const char *at = text; at < stop; at++)
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    /* cJSON may stop one letter past a closing bracket. */
    const char *before = stop > text && strchr("}]", stop[-1]) ? stop - 1 : stop;
    while (before > text && strchr(" \t\r\n", before[-1]))
        before--;
    bool trailing_comma = before > text && before[-1] == ',' && strchr("}]", before[strspn(before, " \t\r\n")]);
    gml_error_set(error, false, "line %u, column %d: not valid JSON%s", line, (int)(stop - line_start) + 1,
                  trailing_comma ? "; remove the comma before the closing bracket" : "");
    return NULL;
}

const char *gml_variant_workload(const gml_experiment *experiment, const cJSON *variant) {
    const char *own = gml_json_text(variant, "workload");
    return own ? own : gml_json_text(experiment->entry, "workload");
}

const char *gml_baseline_variant(const gml_experiment *experiment) {
    const cJSON *baseline = gml_json(experiment->entry, "baseline");
    return baseline ? cJSON_GetStringValue(baseline)
                    : gml_json_text(gml_json(experiment->entry, "variants")->child, "name");
}

static bool check_workload(const char *name, const char *const *workloads, gml_error *error) {
    if (!name)
        return GML_FAIL(error, "the key 'workload' is missing, here and in the experiment");
    gml_nearest nearest = {.typed = name};
    for (; *workloads; workloads++) {
        if (strcmp(*workloads, name) == 0)
            return true;
        gml_nearest_offer(&nearest, *workloads);
    }
    return GML_FAIL(error, "unknown workload '%s'%s", name, gml_nearest_hint(&nearest).text);
}

static const cJSON *find_variant(const cJSON *variants, const char *name, gml_error *error) {
    gml_nearest nearest = {.typed = name};
    GML_EACH (variant, variants) {
        if (strcmp(gml_json_text(variant, "name"), name) == 0)
            return variant;
    }
    GML_EACH (variant, variants)
        gml_nearest_offer(&nearest, gml_json_text(variant, "name"));
    gml_error_set(error, false, "there is no variant '%s'%s", name, gml_nearest_hint(&nearest).text);
    return NULL;
}

/* Of an experiment, a sweep or a variant. */
static bool check_axes(const cJSON *owner, gml_error *error) {
    gml_arena arena = {0};
    const cJSON *axes = gml_json(owner, "axes");
    const cJSON *defines = gml_json(owner, "defines");
    bool ok = true;
    GML_EACH (source, axes) {
        gml_axis axis;
        ok = ok && ((gml_axis_read(&arena, source, 1, false, &axis, error) &&
                     gml_axis_read(&arena, source, 1, true, &axis, error)) ||
                    GML_FAIL(error, "axes.%s: %s", source->string, error->text));
    }
    GML_EACH (define, defines)
        ok = ok && (gml_is_identifier(define->string) ||
                    GML_FAIL(error, "defines.%s: a name takes letters, digits and '_'", define->string));
    gml_arena_free(&arena);
    return ok;
}

static bool check_variants(const gml_experiment *experiment, const char *const *workloads, gml_error *error) {
    const cJSON *variants = gml_json(experiment->entry, "variants");
    size_t index = 0;
    GML_EACH (variant, variants) {
        const char *name = gml_json_text(variant, "name");
        if (find_variant(variants, name, error) != variant)
            return GML_FAIL(error, "variants[%zu].name: '%s' is used twice", index, name);
        if (!check_workload(gml_variant_workload(experiment, variant), workloads, error) || !check_axes(variant, error))
            return GML_FAIL(error, "variants[%zu]: %s", index, error->text);
        index++;
    }
    const cJSON *sweeps = gml_json(experiment->entry, "sweeps");
    index = 0;
    GML_EACH (sweep, sweeps) {
        const cJSON *names = gml_json(sweep, "variants");
        bool ok = check_axes(sweep, error);
        GML_EACH (name, names)
            ok = ok && find_variant(variants, name->valuestring, error);
        if (!ok)
            return GML_FAIL(error, "sweeps[%zu]: %s", index, error->text);
        index++;
    }
    return true;
}

static bool check_baseline(const gml_experiment *experiment, gml_error *error) {
    const char *variant = gml_baseline_variant(experiment);
    if (variant)
        return find_variant(gml_json(experiment->entry, "variants"), variant, error) != NULL;
    const cJSON *baseline = gml_json(experiment->entry, "baseline");
    gml_value value;
    if (cJSON_IsNull(baseline))
        return true;
    if (cJSON_GetArraySize(baseline) != 1)
        return GML_FAIL(error, "give one axis and its value");
    if (!gml_json(gml_json(experiment->entry, "axes"), baseline->child->string))
        return GML_FAIL(error, "the experiment has no axis '%s'", baseline->child->string);
    return gml_axis_value(baseline->child->string, baseline->child, 1, &value, error);
}

static bool check_experiment(const gml_experiment *experiment, const char *const *workloads, gml_error *error) {
    uint64_t size = 0;
    return gml_experiment_size(experiment->entry, false, &size, error) &&
           gml_experiment_size(experiment->entry, true, &size, error) && check_axes(experiment->entry, error) &&
           check_variants(experiment, workloads, error) &&
           (check_baseline(experiment, error) || GML_FAIL(error, "baseline: %s", error->text));
}

static bool mentions(const cJSON *node, const char *name) {
    bool found =
        (node->string && strcmp(node->string, name) == 0) || (cJSON_IsString(node) && strstr(node->valuestring, name));
    GML_EACH (child, node)
        found = found || mentions(child, name);
    return found;
}

static bool read_experiments(gml_manifest *manifest, const char *const *workloads, gml_error *error) {
    const cJSON *entries = gml_json(manifest->root, "experiments");
    GML_EACH (entry, entries) {
        const char *track = gml_json_text(entry, "track");
        const char *title = gml_json_text(entry, "title");
        gml_experiment experiment = {entry, gml_json_text(entry, "id"), track ? track : "", title ? title : "",
                                     !cJSON_IsFalse(gml_json(entry, "enabled"))};
        for (size_t i = 0; i < manifest->count; i++)
            if (gml_same_letters(manifest->experiments[i].id, experiment.id))
                return GML_FAIL(error, "experiments[%zu].id: '%s' is used twice", manifest->count, experiment.id);
        if (!check_experiment(&experiment, workloads, error))
            return GML_FAIL(error, "experiments[%zu] (%s): %s", manifest->count, experiment.id, error->text);
        experiment.is_custom =
            strcmp(gml_variant_workload(&experiment, gml_json(entry, "variants")->child), "custom") == 0;
        experiment.has_size = !experiment.is_custom || mentions(entry, "size_bytes");
        *GML_APPEND(&manifest->arena, manifest->experiments, manifest->count) = experiment;
    }
    return true;
}

bool gml_manifest_load(gml_manifest *manifest, const char *path, const char *schema_path, const char *const *workloads,
                       gml_error *error) {
    *manifest = (gml_manifest){.path = path};
    cJSON *schema = parse_file(&manifest->arena, schema_path, error);
    if (!schema)
        return GML_FAIL(error, "%s: %s", schema_path, error->text);
    manifest->root = parse_file(&manifest->arena, path, error);
    bool ok = manifest->root && gml_schema_check(schema, manifest->root, error) &&
              read_experiments(manifest, workloads, error);
    cJSON_Delete(schema);
    const char *folder = manifest->folder = gml_path_folder(&manifest->arena, path);
    const char *shader_dir = gml_json_text(manifest->root, "shader_dir");
    manifest->shader_dir =
        gml_os_real_path(&manifest->arena, shader_dir ? gml_path_join(&manifest->arena, folder, shader_dir) : folder);
    return ok || GML_FAIL(error, "%s: %s", path, error->text);
}

void gml_manifest_free(gml_manifest *manifest) {
    cJSON_Delete(manifest->root);
    gml_arena_free(&manifest->arena);
}

/* "06_aos_vs_soa" answers to itself, to "06" and "6", and to "aos_vs_soa". */
static bool answers_to(const char *id, const char *selector) {
    size_t digits = strspn(id, "0123456789");
    bool numbered = digits > 0 && id[digits] == '_';
    if (numbered && selector[0] && !selector[strspn(selector, "0123456789")])
        return strtod(selector, NULL) == strtod(id, NULL);
    return gml_glob_matches(selector, id) || (numbered && gml_glob_matches(selector, id + digits + 1));
}

bool gml_manifest_choose(const gml_manifest *manifest, const char *selector, bool *chosen, gml_error *error) {
    bool found = false;
    bool wants_all = gml_same_letters(selector, "all");
    gml_nearest nearest = {.typed = selector};
    for (size_t i = 0; i < manifest->count; i++) {
        const gml_experiment *experiment = &manifest->experiments[i];
        bool in_group = wants_all || gml_same_letters(selector, experiment->track);
        bool matches = (in_group && experiment->enabled) || answers_to(experiment->id, selector);
        chosen[i] |= matches;
        found |= matches || in_group;
        gml_nearest_offer(&nearest, experiment->id);
        if (experiment->track[0])
            gml_nearest_offer(&nearest, experiment->track);
    }
    return found || GML_FAIL(error, "unknown experiment '%s'%s (--list shows them all)", selector,
                             gml_nearest_hint(&nearest).text);
}
