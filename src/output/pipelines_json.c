#include "base/file.h"
#include "output/json.h"
#include "output/pipelines.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const usage_keys[GML_USAGE_KIND_COUNT] = {"registers", "spills", "scratch_bytes", "shared_bytes",
                                                             "occupancy"};

static void add_status(cJSON *object, gml_status status, const char *reason) {
    cJSON_AddStringToObject(object, "status", gml_status_name(status));
    if (reason)
        cJSON_AddStringToObject(object, "reason", reason);
}

static cJSON *pipeline_json(const gml_pipeline *pipeline, cJSON *meanings) {
    cJSON *object = cJSON_CreateObject();
    add_status(object, pipeline->status, pipeline->reason);
    if (pipeline->workgroup[0]) {
        gml_json_add(object, "workgroup", gml_triple_json(pipeline->workgroup));
        gml_json_add_count(object, "declared_shared_bytes", pipeline->declared_shared_bytes);
    }
    if (pipeline->lanes)
        gml_json_add_count(object, "subgroup_size", pipeline->lanes);
    const gml_usage usage = gml_read_usage(pipeline->statistics);
    for (size_t kind = 0; kind < GML_USAGE_KIND_COUNT; kind++) {
        if (!usage.of[kind].meaning)
            continue;
        cJSON_AddNumberToObject(object, usage_keys[kind], usage.of[kind].value);
        if (!cJSON_HasObjectItem(meanings, usage_keys[kind]))
            cJSON_AddStringToObject(meanings, usage_keys[kind], usage.of[kind].meaning);
    }
    if (pipeline->statistics.count)
        gml_json_add(object, "statistics", gml_params_json(pipeline->statistics));
    return object;
}

static cJSON *case_json(const gml_compiled_case *compiled) {
    cJSON *object = gml_identity_json(compiled->result, true);
    add_status(object, compiled->result->status, compiled->result->reason);
    if (compiled->fallback)
        cJSON_AddStringToObject(object, "fallback", compiled->fallback);
    cJSON *kernels = cJSON_AddArrayToObject(object, "kernels");
    for (size_t i = 0; i < compiled->use_count; i++) {
        const gml_pipeline_use *use = &compiled->uses[i];
        cJSON *kernel = cJSON_CreateObject();
        cJSON_AddStringToObject(kernel, "shader", use->shader);
        cJSON_AddStringToObject(kernel, "pipeline", gml_hash_label(use->pipeline->key).text);
        if (use->choice) {
            gml_json_add_count(kernel, "choice", use->choice - 1);
            gml_json_add_count(kernel, "candidate", use->pick);
            gml_json_add(kernel, "shape", gml_params_json(use->shape));
        }
        cJSON_AddItemToArray(kernels, kernel);
    }
    return object;
}

cJSON *gml_compilation_json(const gml_compilation *compilation) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", "gpu-memory-layout-pipelines");
    gml_json_add_count(root, "version", 1);
    gml_json_add(root, "device", gml_device_json(compilation->run.conditions.device));
    cJSON *meanings = cJSON_AddObjectToObject(root, "meanings");
    cJSON *pipelines = cJSON_AddObjectToObject(root, "pipelines");
    for (size_t i = 0; i < compilation->pipeline_count; i++)
        gml_json_add(pipelines, gml_hash_label(compilation->pipelines[i]->key).text,
                     pipeline_json(compilation->pipelines[i], meanings));
    cJSON *cases = cJSON_AddArrayToObject(root, "cases");
    for (size_t i = 0; i < compilation->case_count; i++)
        cJSON_AddItemToArray(cases, case_json(&compilation->cases[i]));
    return root;
}

bool gml_save_spirv(const gml_compilation *compilation, const char *folder, gml_error *error) {
    gml_arena arena = {0};
    bool ok = gml_make_folders(folder) || GML_FAIL(error, "cannot make the folder '%s': %s", folder, strerror(errno));
    for (size_t i = 0; ok && i < compilation->pipeline_count; i++) {
        const gml_pipeline *pipeline = compilation->pipelines[i];
        const char *name = gml_arena_format(&arena, "%s.spv", gml_hash_label(pipeline->key).text);
        ok = !pipeline->spirv.size ||
             gml_write_file(gml_path_join(&arena, folder, name), pipeline->spirv.data, pipeline->spirv.size, error);
    }
    gml_arena_free(&arena);
    return ok;
}
