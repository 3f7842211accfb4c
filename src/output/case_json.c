/* One case of a run, as config/run.schema.json describes it. */
#include "base/file.h"
#include "manifest/json_file.h"
#include "output/explanation.h"
#include "output/json.h"

#include <math.h>

cJSON *gml_params_json(gml_params params) {
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < params.count; i++)
        gml_json_add(object, params.items[i].name, gml_json_create(params.items[i].value));
    return object;
}

cJSON *gml_identity_json(const gml_result *result, bool with_experiment) {
    cJSON *object = cJSON_CreateObject();
    if (with_experiment)
        cJSON_AddStringToObject(object, "experiment", result->experiment->id);
    cJSON_AddStringToObject(object, "variant", result->planned.variant);
    gml_json_add(object, "params", gml_params_json(result->planned.point.axes));
    return object;
}

static cJSON *speedup_json(gml_comparison comparison) {
    if (!comparison.base)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "ratio", comparison.speedup.ratio);
    gml_json_add(object, "ci95", gml_interval_json(comparison.speedup.ci95));
    gml_json_add_count(object, "rounds", comparison.speedup.rounds);
    gml_json_add(object, "over", gml_identity_json(comparison.base, false));
    return object;
}

static void add_speedups(cJSON *object, const gml_result *result, const gml_run_experiment *experiment) {
    gml_json_add(object, "speedup", speedup_json(result->over_baseline));
    cJSON_AddBoolToObject(object, "baseline", result->over_baseline.base == result);
    cJSON *over_cpu = experiment->cpu_variant_count ? cJSON_AddObjectToObject(object, "speedup_over") : NULL;
    for (size_t i = 0; i < experiment->cpu_variant_count; i++)
        if (result->over_cpu[i].base)
            gml_json_add(over_cpu, experiment->cpu_variants[i], speedup_json(result->over_cpu[i]));
}

static cJSON *batches_json(const gml_samples *samples) {
    cJSON *batches = cJSON_CreateArray();
    for (size_t i = 0; i < samples->batch_count; i++) {
        const gml_batch batch = samples->batches[i];
        cJSON_AddItemToArray(batches, cJSON_CreateDoubleArray((double[]){batch.round, batch.count}, 2));
    }
    return batches;
}

static void add_times(cJSON *object, const gml_result *result) {
    const gml_samples *samples = &result->samples;
    cJSON_AddStringToObject(object, "timer", samples->host_timer ? "host" : "timestamp");
    gml_json_add(object, "samples_ns",
                 samples->count ? cJSON_CreateDoubleArray(samples->ns, (int)samples->count) : cJSON_CreateArray());
    gml_json_add(object, "batches", batches_json(samples));
    gml_json_add(object, "median_ns", gml_positive_or_null(result->time.median));
    gml_json_add(object, "p95_ns", gml_positive_or_null(result->time.p95));
    gml_json_add(object, "ci95_ns", gml_interval_json(result->time.ci95));
    cJSON_AddBoolToObject(object, "depends_on_host", result->depends_on_host);
    gml_json_add(object, "canary_ns", gml_positive_or_null(samples->clocks.canary_ns));
    gml_json_add(object, "eviction_ns", gml_positive_or_null(samples->clocks.eviction_ns));
    if (result->stages_ns.count)
        gml_json_add(object, "stages_ns", gml_params_json(result->stages_ns));
    cJSON_AddNumberToObject(object, "elapsed_s", round(result->elapsed_ns / 1e3) / 1e6);
}

static void add_check(cJSON *object, const gml_result *result) {
    cJSON_AddStringToObject(object, "check", gml_check_name(result->verdict.check));
    if (result->status == GML_OK && result->verdict.check != GML_CHECK_NONE)
        cJSON_AddNumberToObject(object, "largest_error", result->verdict.largest_error);
    if (result->reference && !result->reference->of_old_version)
        gml_json_add(object, "reference", gml_identity_json(result->reference, false));
}

static void add_standing(cJSON *object, const gml_result *result) {
    if (result->problem) {
        gml_json_add_count(object, "problem", result->problem - 1);
        gml_json_add_count(object, "rank", result->rank);
    }
    if (result->stage)
        cJSON_AddStringToObject(object, "stage", gml_stage_name(result->stage));
    if (result->status == GML_OK && result->verdict.differs)
        cJSON_AddTrueToObject(object, "differs");
    if (result->lost_device)
        cJSON_AddTrueToObject(object, "lost_device");
}

/* As the earlier run had it, but for what compares it with other cases. */
static cJSON *resumed_json(const gml_result *result, const gml_run_experiment *experiment) {
    static const char *const outdated[] = {"problem", "rank", "stage", "differs", "lost_device", "speedup", "baseline"};
    cJSON *object = cJSON_Duplicate(result->earlier, true);
    for (size_t i = 0; i < GML_COUNT(outdated); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, outdated[i]);
    add_standing(object, result);
    add_speedups(object, result, experiment);
    return object;
}

static void add_work(cJSON *object, const gml_work_desc *work) {
    static const char *const ceilings[] = {"copy", "read", "write", "fp32", NULL};
    gml_json_add_count(object, "bytes", work->bytes);
    gml_json_add_count(object, "flops", work->flops);
    gml_json_add_count(object, "items", work->items);
    gml_json_add_count(object, "working_set_bytes", work->working_set_bytes);
    gml_json_add(object, "ceiling", gml_text_or_null(ceilings[work->ceiling]));
}

/* As text, since a double cannot hold 64 bits. */
static cJSON *hash_json(uint64_t hash) { return cJSON_CreateString(gml_hash_label(hash).text); }

static void add_outputs(cJSON *object, const gml_result *result) {
    cJSON *digests = cJSON_AddArrayToObject(object, "digests");
    cJSON *outputs = cJSON_AddArrayToObject(object, "outputs");
    for (size_t i = 0; i < result->verdict.digest_count; i++) {
        cJSON *output = cJSON_CreateObject();
        cJSON_AddStringToObject(output, "name", result->verdict.digests[i].name);
        cJSON_AddBoolToObject(output, "ordered_integers", result->verdict.digests[i].ordered_integers);
        cJSON_AddStringToObject(output, "check", gml_check_name(result->verdict.digests[i].check));
        cJSON_AddItemToArray(outputs, output);
        cJSON_AddItemToArray(digests, hash_json(result->verdict.digests[i].digest));
    }
}

static cJSON *dispatch_json(const gml_dispatch_record *dispatch) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "shader", dispatch->shader);
    gml_json_add(object, "spirv_hash", hash_json(dispatch->spirv_hash));
    gml_json_add(object, "workgroup", gml_triple_json(dispatch->workgroup));
    gml_json_add(object, "grid", dispatch->grid[1] ? gml_triple_json(dispatch->grid) : cJSON_CreateNull());
    gml_json_add_count(object, "count", dispatch->count);
    gml_json_add_count(object, "shared_bytes", dispatch->shared_bytes);
    if (dispatch->statistics.count)
        gml_json_add(object, "statistics", gml_params_json(dispatch->statistics));
    return object;
}

static void add_shapes(cJSON *object, const gml_result *result) {
    static const char *const ways[] = {"order", "timing", "earlier timing"};
    cJSON *shapes = result->shape_count ? cJSON_AddArrayToObject(object, "shapes") : NULL;
    for (size_t i = 0; i < result->shape_count; i++) {
        const gml_shape_record *record = &result->shapes[i];
        cJSON *shape = cJSON_CreateObject();
        cJSON_AddStringToObject(shape, "shader", gml_path_shown(record->shader));
        cJSON *values = cJSON_AddObjectToObject(shape, "values");
        for (size_t v = 0; v < GML_MAX_SHAPE_VALUES && record->shape.names[v]; v++)
            gml_json_add_count(values, record->shape.names[v], record->shape.values[v]);
        gml_json_add_count(shape, "subgroup_size", record->shape.subgroup_size);
        gml_json_add_count(shape, "candidate", record->position);
        gml_json_add_count(shape, "candidates", record->count);
        cJSON_AddStringToObject(shape, "chosen_by", ways[record->chosen_by]);
        cJSON_AddItemToArray(shapes, shape);
    }
    if (result->fallback)
        cJSON_AddStringToObject(object, "fallback", result->fallback);
}

cJSON *gml_case_json(const gml_result *result, const gml_run_experiment *experiment, const gml_ceilings *ceilings) {
    static const char *const executors[] = {"shader", "transfer", "cpu"};
    if (result->earlier)
        return resumed_json(result, experiment);
    cJSON *object = gml_identity_json(result, true);
    cJSON_AddStringToObject(object, "status", gml_status_name(result->status));
    gml_json_add(object, "reason", gml_text_or_null(result->reason));
    cJSON_AddStringToObject(object, "executor", executors[result->executor]);
    add_check(object, result);
    add_standing(object, result);
    add_times(object, result);
    add_speedups(object, result, experiment);
    add_work(object, &result->work);
    cJSON_AddBoolToObject(object, "ceiling_binds", gml_result_ceiling_binds(result, ceilings));
    gml_json_add(object, "registers", gml_positive_or_null(gml_result_registers(result)));
    cJSON_AddStringToObject(object, "memory", result->memory);
    cJSON *dispatches = cJSON_AddArrayToObject(object, "dispatches");
    for (size_t i = 0; i < result->dispatch_count; i++)
        cJSON_AddItemToArray(dispatches, dispatch_json(&result->dispatches[i]));
    add_shapes(object, result);
    add_outputs(object, result);
    gml_json_add(object, "repeatable",
                 result->verdict.digest_count ? cJSON_CreateBool(result->verdict.repeatable) : cJSON_CreateNull());
    cJSON *flags = cJSON_AddArrayToObject(object, "flags");
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        if (gml_result_has_flag(result, ceilings, flag))
            cJSON_AddItemToArray(flags, cJSON_CreateString(gml_flag_name(flag)));
    gml_json_add(object, "metrics", gml_params_json(result->metrics));
    gml_add_bounds_json(object, result);
    if (result->explanation)
        gml_json_add(object, "explain", gml_explanation_json(result));
    return object;
}
