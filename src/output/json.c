/* A run as raw JSON, as config/run.schema.json describes it. */
#include "base/os.h"
#include "build_info.h"
#include "output/entry.h"
#include "output/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add(cJSON *object, const char *key, cJSON *value) { cJSON_AddItemToObject(object, key, value); }

static void add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

static cJSON *text_or_null(const char *text) { return text ? cJSON_CreateString(text) : cJSON_CreateNull(); }

/* For times and counts, where 0 means that there is none. */
static cJSON *positive_or_null(double value) { return value > 0 ? cJSON_CreateNumber(value) : cJSON_CreateNull(); }

static cJSON *interval_json(gml_interval interval) {
    return interval.known ? cJSON_CreateDoubleArray((double[]){interval.low, interval.high}, 2) : cJSON_CreateNull();
}

static cJSON *triple_json(const uint32_t value[3]) {
    return cJSON_CreateDoubleArray((double[]){value[0], value[1], value[2]}, 3);
}

static cJSON *params_json(gml_params params) {
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < params.count; i++) {
        gml_value value = params.items[i].value;
        add(object, params.items[i].name,
            value.text ? cJSON_CreateString(value.text) : cJSON_CreateNumber(value.number));
    }
    return object;
}

static cJSON *speedup_json(gml_speedup speedup) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "ratio", speedup.ratio);
    add(object, "ci95", interval_json(speedup.ci95));
    return object;
}

static void add_speedups(cJSON *object, const gml_run *run, const gml_planned_experiment *planned, size_t index) {
    gml_speedup speedup;
    bool is_baseline = false;
    add(object, "speedup",
        gml_run_speedup(run, planned, index, &speedup, &is_baseline) ? speedup_json(speedup) : cJSON_CreateNull());
    cJSON_AddBoolToObject(object, "baseline", is_baseline);
    const char *names[GML_MAX_CPU_VARIANTS];
    size_t count = gml_run_cpu_variants(run, planned, names);
    cJSON *over_cpu = count ? cJSON_AddObjectToObject(object, "speedup_over") : NULL;
    for (size_t i = 0; i < count; i++)
        if (gml_run_speedup_over(run, planned, index, names[i], &speedup))
            add(over_cpu, names[i], speedup_json(speedup));
}

static void add_times(cJSON *object, const gml_result *result) {
    const gml_summary time = result->status == GML_OK ? result->time : (gml_summary){0};
    cJSON_AddStringToObject(object, "timer", result->host_timer ? "host" : "timestamp");
    add(object, "samples_ns",
        result->sample_count ? cJSON_CreateDoubleArray(result->samples_ns, (int)result->sample_count)
                             : cJSON_CreateArray());
    add(object, "median_ns", positive_or_null(time.median));
    add(object, "p95_ns", positive_or_null(time.p95));
    add(object, "ci95_ns", interval_json(time.ci95));
    if (result->take_count > 1)
        add(object, "take_medians_ns", cJSON_CreateDoubleArray(result->take_medians_ns, (int)result->take_count));
    add(object, "canary_ns", positive_or_null(result->clocks.canary_ns));
    add(object, "eviction_ns", positive_or_null(result->clocks.eviction_ns));
    if (result->stages_ns.count)
        add(object, "stages_ns", params_json(result->stages_ns));
    cJSON_AddNumberToObject(object, "elapsed_s", round(result->elapsed_ns / 1e3) / 1e6);
}

static void add_work(cJSON *object, const gml_work_desc *work) {
    static const char *const ceilings[] = {"copy", "read", "write", "fp32", NULL};
    add_count(object, "bytes", work->bytes);
    add_count(object, "flops", work->flops);
    add_count(object, "items", work->items);
    add_count(object, "working_set_bytes", work->working_set_bytes);
    add(object, "ceiling", text_or_null(ceilings[work->ceiling]));
}

/* As text, since a double cannot hold 64 bits. */
static cJSON *hash_json(uint64_t hash) {
    return cJSON_CreateString(gml_label_format("%016llx", (unsigned long long)hash).text);
}

static void add_outputs(cJSON *object, const gml_result *result) {
    cJSON *digests = cJSON_AddArrayToObject(object, "digests");
    cJSON *outputs = cJSON_AddArrayToObject(object, "outputs");
    for (size_t i = 0; i < result->output_count; i++) {
        cJSON *output = cJSON_CreateObject();
        cJSON_AddStringToObject(output, "name", result->outputs[i].name);
        cJSON_AddBoolToObject(output, "ordered_integers", result->outputs[i].ordered_integers);
        cJSON_AddItemToArray(outputs, output);
        cJSON_AddItemToArray(digests, hash_json(result->outputs[i].digest));
    }
}

static cJSON *dispatch_json(const gml_dispatch_record *dispatch) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "shader", dispatch->shader);
    add(object, "spirv_hash", hash_json(dispatch->spirv_hash));
    add(object, "workgroup", triple_json(dispatch->workgroup));
    add(object, "grid", dispatch->grid[1] ? triple_json(dispatch->grid) : cJSON_CreateNull());
    add_count(object, "count", dispatch->count);
    add_count(object, "shared_bytes", dispatch->shared_bytes);
    if (dispatch->statistics.count)
        add(object, "statistics", params_json(dispatch->statistics));
    return object;
}

static cJSON *case_json(const gml_run *run, const gml_planned_experiment *planned, size_t index) {
    static const char *const executors[] = {"shader", "transfer", "cpu"};
    const gml_result *result = &run->results[index];
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "experiment", planned->experiment->id);
    cJSON_AddStringToObject(object, "variant", run->plan->cases[index].variant);
    add(object, "params", params_json(run->plan->cases[index].point.axes));
    cJSON_AddStringToObject(object, "status", gml_status_name(result->status));
    add(object, "reason", text_or_null(result->reason));
    cJSON_AddStringToObject(object, "executor", executors[result->executor]);
    cJSON_AddStringToObject(object, "check", gml_check_name(result->check));
    add_times(object, result);
    add_speedups(object, run, planned, index);
    add_work(object, &result->work);
    cJSON_AddStringToObject(object, "memory", result->memory);
    cJSON *dispatches = cJSON_AddArrayToObject(object, "dispatches");
    for (size_t i = 0; i < result->dispatch_count; i++)
        cJSON_AddItemToArray(dispatches, dispatch_json(&result->dispatches[i]));
    add_outputs(object, result);
    add(object, "repeatable", result->output_count ? cJSON_CreateBool(result->repeatable) : cJSON_CreateNull());
    cJSON *flags = cJSON_AddArrayToObject(object, "flags");
    for (gml_flag flag = 0; flag < GML_FLAG_COUNT; flag++)
        if (gml_result_has_flag(result, &run->ceilings, flag))
            cJSON_AddItemToArray(flags, cJSON_CreateString(gml_flag_name(flag)));
    add(object, "metrics", params_json(result->metrics));
    return object;
}

static void add_machine(cJSON *root, const gml_run *run) {
    cJSON *tool = cJSON_AddObjectToObject(root, "tool");
    cJSON_AddStringToObject(tool, "version", GML_VERSION);
    cJSON_AddStringToObject(tool, "commit", GML_COMMIT);
    cJSON_AddStringToObject(tool, "glslang", run->compiler_version.text);
    cJSON *host = cJSON_AddObjectToObject(root, "host");
    cJSON_AddStringToObject(host, "os", gml_os_name().text);
    cJSON_AddStringToObject(host, "cpu", gml_os_cpu_name().text);
    add_count(host, "threads", gml_os_cpu_threads());
    cJSON *device = cJSON_AddObjectToObject(root, "device");
    cJSON_AddStringToObject(device, "name", run->device->name);
    cJSON_AddStringToObject(device, "type", gml_device_type_name(run->device->type));
    add_count(device, "vendor_id", run->device->vendor_id);
    add_count(device, "device_id", run->device->device_id);
    cJSON_AddStringToObject(device, "api_version", run->device->api_version.text);
    cJSON_AddStringToObject(device, "driver", run->device->driver.text);
    add_count(device, "subgroup_size", run->device->subgroup_size);
    add(device, "compute_units", positive_or_null(run->device->compute_units));
    if (run->device->type == GML_CPU)
        cJSON_AddStringToObject(device, "note", GML_CPU_DEVICE_NOTE);
}

static void add_settings(cJSON *root, const gml_run *run) {
    const gml_request *request = run->settings.request;
    cJSON *settings = cJSON_AddObjectToObject(root, "settings");
    add_count(settings, "seed", request->seed);
    cJSON_AddStringToObject(settings, "queue", gml_queue_name(run->settings.queue));
    cJSON_AddBoolToObject(settings, "quick", request->quick);
    cJSON_AddBoolToObject(settings, "full", request->full);
    cJSON_AddBoolToObject(settings, "validation", run->settings.validation);
    cJSON_AddBoolToObject(settings, "narrowed", request->variants.count || request->axis_count);
    cJSON_AddBoolToObject(settings, "clock_guard", run->settings.clock_guard);
    add(settings, "size_bytes", positive_or_null((double)request->size_bytes));
    add(settings, "cache", text_or_null(request->cache));
    add(settings, "iterations", positive_or_null(run->settings.iterations));
    add_count(settings, "warmup", run->settings.warmup);
}

static void add_ceilings(cJSON *root, const gml_ceilings *found) {
    cJSON *ceilings = cJSON_AddObjectToObject(root, "ceilings");
    cJSON_AddNumberToObject(ceilings, "read_gb_per_s", found->rate[GML_CEILING_READ]);
    cJSON_AddNumberToObject(ceilings, "write_gb_per_s", found->rate[GML_CEILING_WRITE]);
    cJSON_AddNumberToObject(ceilings, "copy_gb_per_s", found->rate[GML_CEILING_COPY]);
    cJSON_AddNumberToObject(ceilings, "fp32_gflop_per_s", found->rate[GML_CEILING_FP32]);
    add_count(ceilings, "last_cache_bytes", found->last_cache_bytes);
    add_count(ceilings, "size_bytes", found->size_bytes);
    cJSON_AddBoolToObject(ceilings, "clock_unsteady", found->clock_unsteady);
}

/* The finished ones, with commas between. NULL if memory ran out. */
static const char *cases_text(gml_run *run, size_t experiment) {
    const gml_planned_experiment *planned = &run->plan->experiments[experiment];
    gml_printed_cases *printed = &run->printed[experiment];
    /* A new take changes at least a result's elapsed time. */
    uint64_t hash = gml_hash(GML_HASH(GML_HASH_START, run->ceilings), run->results + planned->first_case,
                             planned->case_count * sizeof *run->results);
    if (!printed->text || printed->source_hash != hash) {
        cJSON *cases = cJSON_CreateArray();
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++)
            if (run->results[i].status != GML_NOT_RUN)
                cJSON_AddItemToArray(cases, case_json(run, planned, i));
        free(printed->text);
        *printed = (gml_printed_cases){cJSON_Print(cases), hash};
        cJSON_Delete(cases);
        if (!printed->text)
            return NULL;
        *strrchr(printed->text, ']') = 0;
    }
    return printed->text + strlen("[");
}

char *gml_run_to_json(gml_run *run) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "format", "gpu-memory-layout-run");
    add_count(root, "version", 1);
    cJSON_AddBoolToObject(root, "complete", run->complete);
    cJSON_AddBoolToObject(root, "shared_device", run->shared_device);
    cJSON_AddStringToObject(root, "started_utc", run->started_utc.text);
    cJSON_AddNumberToObject(root, "elapsed_s", round(run->elapsed_s * 1e3) / 1e3);
    add_machine(root, run);
    add_settings(root, run);
    add_ceilings(root, &run->ceilings);
    cJSON *unfinished = cJSON_AddArrayToObject(root, "unfinished");
    cJSON *experiments = cJSON_AddArrayToObject(root, "experiments");
    cJSON *cases = cJSON_AddArrayToObject(root, "cases");
    bool whole = true;
    for (size_t e = 0; e < run->plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &run->plan->experiments[e];
        size_t finished = 0;
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++)
            finished += run->results[i].status != GML_NOT_RUN;
        if (finished < planned->case_count)
            cJSON_AddItemToArray(unfinished, cJSON_CreateString(planned->experiment->id));
        if (finished)
            whole = whole && cJSON_AddItemToArray(experiments, gml_entry_json(planned->experiment)) &&
                    cJSON_AddItemToArray(cases, cJSON_CreateRaw(cases_text(run, e)));
    }
    char *text = whole ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    return text;
}
