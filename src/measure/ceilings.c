/* Measures the device's limits, as verified cases like any other. */
#include "case/streams.h"
#include "measure/trial.h"

#define SMALLEST_CACHE (64 * GML_KIB)

typedef struct calibration {
    gml_engine *engine;
    gml_ceilings *ceilings;
    gml_error *error;
} calibration;

/* Reads the case's buffer over and over, as many bytes as the read ceiling did, so that launch cost stays small. */
static void describe_repeated_reads(gml_case *c) {
    gml_describe_replay(c, c->point->size_bytes, gml_param_in(c, "passes", 1, UINT32_MAX));
}

static const gml_describe_fn ceiling_cases[GML_CEILING_NONE] = {gml_describe_copy, gml_describe_read,
                                                                gml_describe_write, gml_describe_multiply_add};

static uint64_t stream_size(const gml_device *device) {
    return GML_MIN(gml_device_comfortable_size(device), device->type == GML_CPU ? GML_MIB : GML_GIB);
}

static uint64_t ceiling_size(const gml_device *device, gml_ceiling ceiling) {
    return stream_size(device) / (ceiling == GML_CEILING_FP32 ? 128 : 1);
}

static gml_point ceiling_point(const gml_engine *engine, uint64_t size, bool cold) {
    return (gml_point){engine->desc.builtin_shader_dir, .size_bytes = size, .seed = 1, .cold = cold};
}

void gml_engine_rehearse_ceilings(gml_engine *engine) {
    for (gml_ceiling ceiling = 0; ceiling < GML_CEILING_NONE; ceiling++) {
        const gml_point point = ceiling_point(engine, ceiling_size(engine->device, ceiling), false);
        gml_case *c = gml_engine_describe(engine, &point, ceiling_cases[ceiling]);
        gml_engine_rehearse(engine, c);
        gml_case_destroy(c);
    }
}

static bool measure_rate(calibration *job, gml_describe_fn describe, uint64_t size, bool cold, double *rate) {
    gml_engine *engine = job->engine;
    gml_param passes = {"passes", {.number = (double)job->ceilings->size_bytes / (double)size}};
    gml_point point = ceiling_point(engine, size, cold);
    point.defines = (gml_params){&passes, 1};
    gml_case *c = gml_engine_describe(engine, &point, describe);
    gml_result result = {0};
    bool brief = engine->device->type == GML_CPU || describe == describe_repeated_reads;
    gml_engine_try(engine, c, (gml_sampling){.iterations = brief ? 5 : 0}, (gml_seams){0}, &result);
    bool ok =
        result.status == GML_OK || GML_FAIL(job->error, "cannot measure the device's ceilings: %s", result.reason);
    if (ok) {
        *rate = gml_result_rate(&result);
        job->ceilings->clocks = gml_clocks_slowest(job->ceilings->clocks, result.clocks);
        job->ceilings->clock_unsteady |= result.clock_unsteady;
    }
    gml_arena_free(&result.arena);
    gml_case_destroy(c);
    return ok;
}

/* The smallest power of two at which repeated reads have fallen to within 10% of the memory's rate. */
static bool find_last_cache(calibration *job, uint64_t *bytes) {
    double memory_rate = 0;
    *bytes = job->ceilings->size_bytes;
    if (!measure_rate(job, gml_describe_read, *bytes, false, &memory_rate))
        return false;
    for (double rate = 0; *bytes > SMALLEST_CACHE; *bytes /= 2) {
        if (!measure_rate(job, describe_repeated_reads, *bytes / 2, false, &rate))
            return false;
        if (rate > 1.1 * memory_rate)
            break;
    }
    return true;
}

bool gml_engine_calibrate(gml_engine *engine, gml_ceilings *ceilings, gml_error *error) {
    const gml_device *device = engine->device;
    bool on_gpu = device->type != GML_CPU;
    uint64_t largest = gml_device_comfortable_size(device);
    gml_ceilings found = {.size_bytes = stream_size(device), .bound_by_memory = on_gpu};
    calibration job = {engine, &found, error};
    if (!find_last_cache(&job, &found.last_cache_bytes))
        return false;
    /* Shorter evictions would be timed mostly by their launch. */
    uint64_t eviction = GML_MIN(largest, GML_MAX(4 * found.last_cache_bytes, (on_gpu ? 64 : 1) * GML_MIB));
    if (eviction != engine->chores.eviction.bytes) {
        engine->guard.fastest.eviction_ns = found.clocks.eviction_ns = 0;
        if (!gml_chores_prepare_eviction(&engine->chores, engine->commands, eviction, error))
            return false;
    }
    for (gml_ceiling ceiling = 0; ceiling < GML_CEILING_NONE; ceiling++)
        if (!measure_rate(&job, ceiling_cases[ceiling], ceiling_size(device, ceiling), on_gpu, &found.rate[ceiling]))
            return false;
    *ceilings = found;
    return true;
}
