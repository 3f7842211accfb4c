/* Goes on from an earlier run's search, if nothing that decides its results has changed. */
#include "base/os.h"
#include "build_info.h"
#include "manifest/custom/variant.h"
#include "manifest/json_file.h"
#include "run/tuning/tuner.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_text(uint64_t key, const char *text) { return text ? gml_hash(key, text, strlen(text) + 1) : key; }

static void find_sources(const gml_tuner *tuner, const gml_point *point, const gml_custom_pass *passes, size_t count) {
    gml_tuning *tuning = tuner->tuning;
    for (size_t i = 0; i < count; i++) {
        const gml_custom_dispatch *spec = passes[i].dispatch;
        if (spec && spec->shader) {
            const gml_shader_desc desc = gml_shader_locate(&tuning->arena, point, spec->shader, &spec->foreign);
            *GML_APPEND(&tuning->arena, tuning->sources, tuning->source_count) =
                gml_shader_find_files(&tuning->arena, &desc);
        }
        find_sources(tuner, point, passes[i].passes, passes[i].pass_count);
    }
}

static uint64_t hash_param(uint64_t key, const char *name, gml_value value) {
    return hash_text(hash_text(key, name), value.text ? value.text : gml_value_literal(value).text);
}

/* Options can change the axes and the tuned values, which the entry does not show. */
static uint64_t hash_case(uint64_t key, const gml_space_view *view) {
    const gml_point *point = &view->planned.point;
    key = hash_text(GML_HASH(key, point->seed), view->planned.variant);
    for (const gml_param *axis = point->axes.items; axis < view->tuned; axis++)
        key = hash_param(key, axis->name, axis->value);
    for (size_t i = 0; i < view->space->axis_count; i++)
        for (size_t j = 0; j < view->space->axes[i].count; j++)
            key = hash_param(key, view->space->axes[i].name, view->space->axes[i].values[j]);
    return key + (view->space->slow != NULL);
}

/* By content, since a program may write the same data anew for each run; and a word at a time, since it is large. */
static uint64_t hash_file(const char *path) {
    FILE *file = gml_os_path_kind(path) == GML_PATH_FILE ? fopen(path, "rb") : NULL;
    if (!file)
        return 0;
    uint64_t key = GML_HASH_START;
    uint64_t words[4096];
    for (size_t bytes = sizeof words; bytes == sizeof words;) {
        bytes = fread(words, 1, sizeof words, file);
        for (size_t i = 0; i < bytes / sizeof *words; i++) {
            key = (key ^ words[i]) * 0x9e3779b97f4a7c15ULL;
            key ^= key >> 32;
        }
        key = gml_hash(GML_HASH(key, bytes), words + bytes / sizeof *words, bytes % sizeof *words);
    }
    fclose(file);
    return key;
}

static uint64_t find_fingerprint(const gml_tuner *tuner) {
    const gml_tuning *tuning = tuner->tuning;
    const gml_runner_desc *desc = &tuner->runner->desc;
    const gml_device *device = tuner->runner->conditions.device;
    const uint64_t settings[] = {desc->iterations,
                                 desc->warmup,
                                 desc->queue,
                                 desc->allow_stray_reads,
                                 desc->guard_clock,
                                 tuning->desc.share.index,
                                 tuning->desc.share.count,
                                 (uint64_t)desc->submission_limit_ns};
    char *entry = cJSON_PrintUnformatted(tuner->experiment->experiment->entry);
    uint64_t key = hash_text(hash_text(GML_HASH(GML_HASH_START, settings), entry), GML_VERSION);
    free(entry);
    key = hash_text(hash_text(key, device->name), device->driver.text);
    for (size_t t = 0; t < tuning->case_count; t++)
        key = hash_case(key, tuning->cases[t].search.desc.view);
    for (size_t i = 0; i < tuning->source_count; i++) {
        const uint64_t content = gml_shader_files_key(&tuning->sources[i], false);
        key = GML_HASH(key, content);
    }
    for (size_t i = 0; i < tuning->desc.data_files.count; i++) {
        const char *path = tuning->desc.data_files.items[i];
        const uint64_t version = tuning->desc.is_saved ? hash_file(path) : gml_os_file_version(path);
        key = GML_HASH(key, version);
    }
    return key;
}

static bool has_text(const cJSON *object, const char *key, const char *text) {
    return gml_json_text(object, key) && strcmp(gml_json_text(object, key), text) == 0;
}

/* Only what ranks and shows the case is read. The run gets the rest as it was. */
static void adopt(const gml_tuner *tuner, gml_tuned_case *tuned, uint64_t configuration, const cJSON *earlier) {
    const double median_ns = gml_json_number(earlier, "median_ns");
    const char *reason = gml_json_text(earlier, "reason");
    const bool is_ok = has_text(earlier, "status", gml_status_name(GML_OK));
    if (is_ok ? !(median_ns > 0) : !reason)
        return;
    gml_result *result = gml_configuration_result(tuner, tuned, configuration);
    gml_result_clear(result);
    result->earlier = earlier;
    result->stage = GML_SCREENED;
    if (is_ok) {
        gml_samples_add(&result->samples, 0, &median_ns, 1);
        result->status = GML_OK;
        result->time = (gml_summary){median_ns, median_ns};
        result->samples.clocks.canary_ns = gml_json_number(earlier, "canary_ns");
        result->verdict.differs = cJSON_IsTrue(gml_json(earlier, "differs"));
        for (gml_check check = GML_CHECK_NONE; check <= GML_CHECK_BASELINE; check++)
            result->verdict.check = has_text(earlier, "check", gml_check_name(check)) ? check : result->verdict.check;
        result->work.bytes = (uint64_t)gml_json_number(earlier, "bytes");
        result->work.flops = (uint64_t)gml_json_number(earlier, "flops");
    } else {
        gml_error error;
        gml_error_set(&error, has_text(earlier, "status", gml_status_name(GML_SKIPPED)), "%s", reason);
        gml_result_stop(result, &error);
        result->lost_device = cJSON_IsTrue(gml_json(earlier, "lost_device"));
    }
    tuner->tuning->resumed++;
}

void gml_resume(const gml_tuner *tuner) {
    gml_tuning *tuning = tuner->tuning;
    const gml_experiment *experiment = tuner->experiment->experiment;
    for (size_t t = 0, families = 0; t < tuning->case_count; t++) {
        const gml_point *point = &tuning->cases[t].search.desc.view->planned.point;
        if (tuning->cases[t].family == families)
            find_sources(tuner, point, point->custom->passes, point->custom->pass_count);
        families = GML_MAX(families, tuning->cases[t].family + 1);
    }
    tuning->fingerprint = find_fingerprint(tuner);
    const cJSON *searches = gml_json(tuning->desc.earlier_run, "tuning");
    const cJSON *earlier = NULL;
    GML_EACH (each, searches)
        earlier = has_text(each, "experiment", experiment->id) ? each : earlier;
    if (!earlier || tuning->desc.configurations)
        return;
    tuning->was_restarted = !has_text(earlier, "fingerprint", gml_hash_label(tuning->fingerprint).text);
    if (tuning->was_restarted)
        return;
    tuning->spent_ns = tuning->spent_before_ns = 1e9 * gml_json_number(earlier, "spent_s");
    const cJSON *cases = gml_json(tuning->desc.earlier_run, "cases");
    GML_EACH (each, cases) {
        uint64_t configuration = 0;
        for (size_t t = 0; t < tuning->case_count && !has_text(each, "stage", gml_stage_name(GML_ONLY_A_REFERENCE));
             t++)
            if (gml_identifies(experiment, tuning->cases[t].search.desc.view, each, &configuration))
                adopt(tuner, &tuning->cases[t], configuration, each);
    }
}

bool gml_shaders_are_unchanged(const gml_tuner *tuner) {
    for (size_t i = 0; i < tuner->tuning->source_count; i++) {
        const gml_shader *shader = &tuner->tuning->sources[i];
        if (gml_shader_is_stale(shader))
            return GML_FAIL(&tuner->runner->failure,
                            "%s or one of its includes changed during the search, so its times cannot be ranked",
                            shader->file_count ? shader->files[0].name : "a shader");
    }
    return true;
}
