/* A run as raw JSON, as config/run.schema.json describes it. */
#include "output/json.h"
#include "base/os.h"
#include "build_info.h"
#include "output/best.h"
#include "output/entry.h"
#include "output/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_machine(cJSON *root, const gml_device *facts) {
    cJSON *tool = cJSON_AddObjectToObject(root, "tool");
    cJSON_AddStringToObject(tool, "version", GML_VERSION);
    cJSON_AddStringToObject(tool, "commit", GML_COMMIT);
    cJSON_AddStringToObject(tool, "glslang", gml_shader_compiler_version().text);
    cJSON *host = cJSON_AddObjectToObject(root, "host");
    cJSON_AddStringToObject(host, "os", gml_os_name().text);
    cJSON_AddStringToObject(host, "cpu", gml_os_cpu_name().text);
    gml_json_add_count(host, "threads", gml_os_cpu_threads());
    gml_json_add(root, "device", gml_device_json(facts));
}

static void add_settings(cJSON *root, const gml_run_header *header, gml_queue queue) {
    const gml_request *request = header->request;
    cJSON *settings = cJSON_AddObjectToObject(root, "settings");
    gml_json_add_count(settings, "seed", request->seed);
    cJSON_AddStringToObject(settings, "queue", gml_queue_name(queue));
    cJSON_AddBoolToObject(settings, "quick", request->quick);
    cJSON_AddBoolToObject(settings, "full", request->full);
    cJSON_AddBoolToObject(settings, "validation", header->validation);
    cJSON_AddBoolToObject(settings, "narrowed", request->variants.count || request->axis_count);
    cJSON_AddBoolToObject(settings, "clock_guard", header->clock_guard);
    gml_json_add(settings, "size_bytes", gml_positive_or_null((double)request->size_bytes));
    gml_json_add(settings, "cache", gml_text_or_null(request->cache));
    gml_json_add(settings, "iterations", gml_positive_or_null(header->iterations));
    gml_json_add_count(settings, "warmup", header->warmup);
}

static void add_ceilings(cJSON *root, const gml_ceilings *found) {
    cJSON *ceilings = cJSON_AddObjectToObject(root, "ceilings");
    cJSON_AddNumberToObject(ceilings, "read_gb_per_s", found->rate[GML_CEILING_READ]);
    cJSON_AddNumberToObject(ceilings, "write_gb_per_s", found->rate[GML_CEILING_WRITE]);
    cJSON_AddNumberToObject(ceilings, "copy_gb_per_s", found->rate[GML_CEILING_COPY]);
    cJSON_AddNumberToObject(ceilings, "fp32_gflop_per_s", found->rate[GML_CEILING_FP32]);
    gml_json_add_count(ceilings, "last_cache_bytes", found->last_cache_bytes);
    gml_json_add_count(ceilings, "size_bytes", found->size_bytes);
    cJSON_AddBoolToObject(ceilings, "clock_unsteady", found->clock_unsteady);
}

static void add_problem(cJSON *problems, const gml_run_experiment *experiment, size_t index) {
    const gml_problem *problem = &experiment->problems[index];
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "experiment", experiment->experiment->id);
    gml_json_add_count(object, "problem", index);
    gml_json_add_count(object, "cases", problem->count);
    cJSON_AddBoolToObject(object, "by_agreement", problem->by_agreement);
    bool has_winner = problem->leaders == 1 && problem->count > 1;
    gml_json_add(object, "winner", has_winner ? gml_identity_json(problem->cases[0], false) : cJSON_CreateNull());
    cJSON *leaders = cJSON_AddArrayToObject(object, "leaders");
    for (size_t i = 0; i < problem->leaders; i++)
        cJSON_AddItemToArray(leaders, gml_identity_json(problem->cases[i], false));
    cJSON_AddItemToArray(problems, object);
}

static cJSON *changes_json(const gml_changes *changes) {
    cJSON *against = cJSON_CreateObject();
    cJSON_AddNumberToObject(against, "threshold", changes->desc.threshold);
    cJSON_AddBoolToObject(against, "passed", changes->passed);
    cJSON *list = cJSON_AddArrayToObject(against, "changes");
    for (const gml_change *change = changes->items; change < changes->items + changes->count; change++) {
        cJSON *object = gml_identity_json(change->after ? change->after : change->before, true);
        cJSON_AddStringToObject(object, "verdict", gml_change_name(change->kind));
        gml_json_add(object, "old_ns", gml_positive_or_null(change->before ? change->before->time.median : 0));
        gml_json_add(object, "new_ns", gml_positive_or_null(change->after ? change->after->time.median : 0));
        gml_json_add(object, "time_ratio", gml_positive_or_null(change->time_ratio.ratio));
        gml_json_add(object, "ci95", gml_interval_json(change->time_ratio.ci95));
        gml_json_add(object, "note", gml_text_or_null(change->note));
        cJSON_AddItemToArray(list, object);
    }
    return against;
}

/* Those that have ended, with commas between; empty if there is none. NULL if memory ran out. A search may have many
   thousands, so each is printed by itself, and one that was only screened takes one line. */
static char *print_cases(const gml_run_experiment *experiment, const gml_ceilings *ceilings) {
    gml_text all = {0};
    gml_text_append(&all, "%s", "");
    for (size_t i = 0; i < experiment->count; i++) {
        const gml_result *result = experiment->results[i];
        if (result->status == GML_NOT_RUN)
            continue;
        cJSON *object = gml_case_json(result, experiment, ceilings);
        char *text = result->stage == GML_SCREENED ? cJSON_PrintUnformatted(object) : cJSON_Print(object);
        cJSON_Delete(object);
        if (!text) {
            free(all.data);
            return NULL;
        }
        gml_text_append(&all, "%s%s", all.length ? ",\n" : "", text);
        free(text);
    }
    return all.data;
}

static const char *cases_text(const gml_run *run, size_t index, gml_json_cache *cache) {
    const gml_run_experiment *experiment = run->experiments[index];
    while (cache->count <= index)
        GML_APPEND(&cache->arena, cache->experiments, cache->count)->text = NULL;
    struct gml_printed_cases *printed = &cache->experiments[index];
    uint64_t hash = GML_HASH(GML_HASH(GML_HASH_START, run->conditions.ceilings), experiment->revision);
    if (!printed->text || printed->source_hash != hash) {
        free(printed->text);
        *printed = (struct gml_printed_cases){print_cases(experiment, &run->conditions.ceilings), hash};
    }
    return printed->text;
}

void gml_json_cache_free(gml_json_cache *cache) {
    for (size_t i = 0; i < cache->count; i++)
        free(cache->experiments[i].text);
    gml_arena_free(&cache->arena);
}

char *gml_run_to_json(const gml_run *run, const gml_run_header *header, gml_json_cache *cache) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", GML_RUN_FORMAT);
    gml_json_add_count(root, "version", 1);
    cJSON_AddBoolToObject(root, "complete", gml_run_is_complete(run));
    cJSON_AddBoolToObject(root, "shared_device", run->conditions.shared_device);
    cJSON_AddNumberToObject(root, "clock_drop", run->conditions.clock_drop);
    cJSON_AddStringToObject(root, "started_utc", header->started_utc.text);
    cJSON_AddNumberToObject(root, "elapsed_s", round(header->elapsed_s * 1e3) / 1e3);
    add_machine(root, run->conditions.device);
    add_settings(root, header, run->conditions.queue);
    add_ceilings(root, &run->conditions.ceilings);
    cJSON *warnings = cJSON_AddArrayToObject(root, "warnings");
    for (size_t i = 0; i < header->warnings.count; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(header->warnings.items[i]));
    cJSON *unfinished = cJSON_AddArrayToObject(root, "unfinished");
    cJSON *experiments = cJSON_AddArrayToObject(root, "experiments");
    cJSON *resolved = cJSON_AddArrayToObject(root, "resolved");
    cJSON *cases = cJSON_AddArrayToObject(root, "cases");
    cJSON *problems = cJSON_AddArrayToObject(root, "problems");
    bool whole = true;
    for (size_t e = 0; whole && e < run->experiment_count; e++) {
        const gml_run_experiment *experiment = run->experiments[e];
        const char *text = cases_text(run, e, cache);
        if (!experiment->finished)
            cJSON_AddItemToArray(unfinished, cJSON_CreateString(experiment->experiment->id));
        whole = text && (!*text || (cJSON_AddItemToArray(experiments, gml_entry_json(experiment->experiment)) &&
                                    cJSON_AddItemToArray(resolved, gml_resolved_json(experiment->experiment)) &&
                                    cJSON_AddItemToArray(cases, cJSON_CreateRaw(text))));
        for (size_t p = 0; p < experiment->problem_count; p++)
            add_problem(problems, experiment, p);
    }
    gml_add_best_json(root, run);
    if (run->changes)
        gml_json_add(root, "against", changes_json(run->changes));
    char *text = whole ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    return text;
}
