#include "manifest/manifest.h"

#include "base/file.h"
#include "base/os.h"
#include "manifest/axis.h"
#include "manifest/custom/custom.h"
#include "manifest/custom/reader.h"
#include "manifest/default_size.h"
#include "manifest/json_file.h"
#include "workloads/workloads.h"

#include <stdlib.h>
#include <string.h>

static const char *workload_name(const gml_experiment *experiment, const cJSON *variant) {
    const char *own = gml_json_text(variant, "workload");
    return own ? own : gml_json_text(experiment->entry, "workload");
}

const char *gml_baseline_variant(const gml_experiment *experiment) {
    const cJSON *baseline = gml_json(experiment->entry, "baseline");
    return baseline ? cJSON_GetStringValue(baseline)
                    : gml_json_text(gml_json(experiment->entry, "variants")->child, "name");
}

typedef struct variant_names {
    const char **sorted;
    size_t count;
} variant_names;

static bool check_workload(char *name, gml_error *error) {
    if (!name)
        return GML_FAIL(error, "the key 'workload' is missing, here and in the experiment");
    if (gml_respell(name, "custom"))
        return true;
    for (size_t i = 0; gml_workload_names[i]; i++)
        if (gml_respell(name, gml_workload_names[i]))
            return true;
    gml_nearest nearest = {.typed = name};
    gml_nearest_offer(&nearest, "custom");
    for (size_t i = 0; gml_workload_names[i]; i++)
        gml_nearest_offer(&nearest, gml_workload_names[i]);
    return GML_FAIL(error, "unknown workload '%s'%s", name, gml_nearest_hint(&nearest).text);
}

static bool has_variant(variant_names names, const char *name, gml_error *error) {
    if (gml_names_hold(names.sorted, names.count, name))
        return true;
    gml_nearest nearest = {.typed = name};
    for (size_t i = 0; i < names.count; i++)
        gml_nearest_offer(&nearest, names.sorted[i]);
    return GML_FAIL(error, "there is no variant '%s'%s", name, gml_nearest_hint(&nearest).text);
}

/* Of an experiment, a sweep or a variant. */
static bool check_axes(const cJSON *owner, gml_error *error) {
    const cJSON *axes = gml_json(owner, "axes");
    const cJSON *defines = gml_json(owner, "defines");
    GML_EACH (source, axes)
        if (!gml_axis_check(source, error))
            return GML_FAIL(error, "axes.%s: %s", source->string, error->text);
    const cJSON *tune = gml_json(owner, "tune");
    GML_EACH (source, tune) {
        if (!gml_axis_check(source, error))
            return GML_FAIL(error, "tune.%s: %s", source->string, error->text);
        if (strcmp(source->string, "cache") == 0 || strcmp(source->string, "size_bytes") == 0)
            return GML_FAIL(error, "tune.%s: it changes what is measured, so it belongs under 'axes'", source->string);
    }
    GML_EACH (define, defines)
        if (!gml_define_check(define, error))
            return GML_FAIL(error, "defines.%s: %s", define->string, error->text);
    return true;
}

static bool check_variants(gml_arena *arena, const gml_experiment *experiment, variant_names *names, gml_error *error) {
    const cJSON *variants = gml_json(experiment->entry, "variants");
    GML_EACH (variant, variants) {
        if (!check_workload((char *)workload_name(experiment, variant), error) || !check_axes(variant, error))
            return GML_FAIL(error, "variants[%zu]: %s", names->count, error->text);
        *GML_APPEND(arena, names->sorted, names->count) = gml_json_text(variant, "name");
    }
    const char *repeated = gml_names_sort(names->sorted, names->count);
    return !repeated || GML_FAIL(error, "two variants are named '%s'", repeated);
}

static bool check_sweeps(const cJSON *sweeps, variant_names names, gml_error *error) {
    size_t index = 0;
    GML_EACH (sweep, sweeps) {
        const cJSON *listed = gml_json(sweep, "variants");
        bool ok = check_axes(sweep, error);
        GML_EACH (name, listed)
            ok = ok && has_variant(names, name->valuestring, error);
        if (!ok)
            return GML_FAIL(error, "sweeps[%zu]: %s", index, error->text);
        index++;
    }
    return true;
}

static bool check_baseline(const gml_experiment *experiment, variant_names names, gml_error *error) {
    const char *variant = gml_baseline_variant(experiment);
    if (variant)
        return has_variant(names, variant, error);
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

static bool check_experiment(gml_arena *arena, const gml_experiment *experiment, gml_error *error) {
    const cJSON *entry = experiment->entry;
    uint64_t size = 0;
    variant_names names = {0};
    return gml_experiment_size(entry, false, &size, error) && gml_experiment_size(entry, true, &size, error) &&
           gml_least_size(entry, &size, error) && check_axes(entry, error) &&
           check_variants(arena, experiment, &names, error) && check_sweeps(gml_json(entry, "sweeps"), names, error) &&
           (check_baseline(experiment, names, error) || GML_FAIL(error, "baseline: %s", error->text));
}

static bool tunes_no_axis(const cJSON *tuned, const cJSON *owner, gml_error *error) {
    const cJSON *tune = gml_json(tuned, "tune");
    GML_EACH (source, tune)
        if (gml_json(gml_json(owner, "axes"), source->string))
            return GML_FAIL(error, "'%s' is under both 'axes' and 'tune'", source->string);
    return true;
}

/* A variant's own axis may replace what the experiment tunes. */
static bool check_tuning(gml_experiment *experiment, gml_error *error) {
    const cJSON *entry = experiment->entry;
    const cJSON *sweeps = gml_json(entry, "sweeps");
    bool ok = tunes_no_axis(entry, entry, error);
    bool all_are_custom = true;
    experiment->is_tuned = cJSON_GetArraySize(gml_json(entry, "tune")) > 0;
    GML_EACH (sweep, sweeps)
        ok = ok && tunes_no_axis(entry, sweep, error);
    for (size_t i = 0; i < experiment->variant_count; i++) {
        const cJSON *variant = experiment->variants[i].entry;
        experiment->is_tuned |= cJSON_GetArraySize(gml_json(variant, "tune")) > 0;
        all_are_custom &= experiment->variants[i].custom != NULL;
        ok = ok && tunes_no_axis(variant, variant, error) && tunes_no_axis(variant, entry, error);
        GML_EACH (sweep, sweeps)
            ok = ok && tunes_no_axis(variant, sweep, error);
    }
    return ok && (!experiment->is_tuned || all_are_custom ||
                  GML_FAIL(error, "'tune' needs the workload 'custom' in every variant; sweep others with 'axes'"));
}

static bool mentions(const cJSON *node, const char *name) {
    bool found =
        (node->string && strcmp(node->string, name) == 0) || (cJSON_IsString(node) && strstr(node->valuestring, name));
    GML_EACH (child, node)
        found = found || mentions(child, name);
    return found;
}

static const gml_expression *read_condition(gml_arena *arena, const cJSON *owner, const char *key) {
    const char *text = gml_json_text(owner, key);
    return text ? gml_expression_parse(arena, text) : NULL;
}

static bool read_variants(gml_arena *arena, gml_experiment *experiment, size_t *item_count, gml_error *error) {
    const cJSON *entries = gml_json(experiment->entry, "variants");
    gml_reader reader = {arena, experiment->entry, *item_count};
    GML_EACH (entry, entries) {
        const char *workload = workload_name(experiment, entry);
        bool is_custom = strcmp(workload, "custom") == 0;
        *GML_APPEND(arena, experiment->variants, experiment->variant_count) =
            (gml_variant){entry,
                          gml_json_text(entry, "name"),
                          is_custom ? gml_describe_custom : gml_workload(workload),
                          read_condition(arena, entry, "where"),
                          read_condition(arena, entry, "slow"),
                          is_custom ? gml_read_variant(&reader, entry) : NULL};
        if (reader.item_count > GML_MAX_READ_ITEMS)
            return GML_FAIL(error, "the variants have more than the limit of %d passes, bindings and fields in all",
                            GML_MAX_READ_ITEMS);
    }
    experiment->where = read_condition(arena, experiment->entry, "where");
    experiment->expressions = reader.expressions;
    experiment->expression_count = reader.expression_count;
    *item_count = reader.item_count;
    return true;
}

static bool read_experiments(gml_manifest *manifest, gml_error *error) {
    const cJSON *entries = gml_json(manifest->root, "experiments");
    size_t item_count = 0;
    GML_EACH (entry, entries) {
        const char *track = gml_json_text(entry, "track");
        const char *title = gml_json_text(entry, "title");
        gml_experiment experiment = {entry, gml_json_text(entry, "id"), track ? track : "", title ? title : "",
                                     !cJSON_IsFalse(gml_json(entry, "enabled"))};
        for (size_t i = 0; i < manifest->count; i++)
            if (gml_same_letters(manifest->experiments[i].id, experiment.id))
                return GML_FAIL(error, "experiments[%zu].id: '%s' is used twice", manifest->count, experiment.id);
        if (!check_experiment(&manifest->arena, &experiment, error) ||
            !read_variants(&manifest->arena, &experiment, &item_count, error) || !check_tuning(&experiment, error))
            return GML_FAIL(error, "experiments[%zu] (%s): %s", manifest->count, experiment.id, error->text);
        experiment.is_custom = experiment.variants && experiment.variants->custom;
        experiment.allows_stray_reads = cJSON_IsTrue(gml_json(entry, "allow_stray_reads"));
        experiment.has_size = !experiment.is_custom || mentions(entry, "size_bytes");
        *GML_APPEND(&manifest->arena, manifest->experiments, manifest->count) = experiment;
    }
    return true;
}

bool gml_manifest_adopt(gml_manifest *manifest, cJSON *root, const char *path, const char *schema_path,
                        gml_error *error) {
    *manifest = (gml_manifest){.root = root, .path = path};
    cJSON *schema = gml_json_read(schema_path, error);
    if (!schema)
        return GML_FAIL(error, "%s: %s", schema_path, error->text);
    bool ok = gml_schema_conform(schema, manifest->root, error) && read_experiments(manifest, error);
    cJSON_Delete(schema);
    const char *folder = manifest->folder = gml_path_folder(&manifest->arena, path);
    const char *shader_dir = gml_json_text(manifest->root, "shader_dir");
    manifest->shader_dir =
        gml_os_real_path(&manifest->arena, shader_dir ? gml_path_join(&manifest->arena, folder, shader_dir) : folder);
    return ok;
}

bool gml_manifest_load(gml_manifest *manifest, const char *path, const char *schema_path, gml_error *error) {
    *manifest = (gml_manifest){0};
    cJSON *root = gml_json_read(path, error);
    return (root && gml_manifest_adopt(manifest, root, path, schema_path, error)) ||
           GML_FAIL(error, "%s: %s", path, error->text);
}

void gml_manifest_free(gml_manifest *manifest) {
    cJSON_Delete(manifest->root);
    gml_arena_free(&manifest->arena);
}

const char *gml_id_after_number(const char *id) {
    size_t digits = strspn(id, "0123456789");
    return digits > 0 && id[digits] == '_' ? id + digits + 1 : NULL;
}

static bool answers_to(const char *id, const char *selector) {
    const char *short_name = gml_id_after_number(id);
    if (short_name && selector[0] && !selector[strspn(selector, "0123456789")])
        return strtod(selector, NULL) == strtod(id, NULL);
    return gml_glob_matches(selector, id) || (short_name && gml_glob_matches(selector, short_name));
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
