#include "timing/ceilings.h"

#include "case/streams.h"

#define SMALLEST_CACHE (64 * GML_KIB)

typedef struct calibration {
    gml_timer *timer; /* NULL only verifies */
    gml_verifier *verifier;
    gml_ceilings found;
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

double gml_rate(const gml_work_desc *work, double ns) {
    return (double)(work->ceiling == GML_CEILING_FP32 ? work->flops : work->bytes) / ns;
}

static bool sample_rate(calibration *job, gml_bound *bound, size_t count, gml_verdict *verdict, double *rate) {
    gml_samples samples = {0};
    bool ok = gml_sample(job->timer, bound, count, 0, true, &samples, job->error) &&
              gml_verify_again(job->verifier, bound, &(gml_verify_desc){0}, verdict, job->error);
    if (ok)
        *rate = gml_rate(&bound->c->work, samples.batches[0].median_ns);
    job->found.fastest_clocks_then = gml_clocks_slowest(job->found.fastest_clocks_then, samples.fastest_clocks_then);
    job->found.clock_unsteady |= samples.clock_unsteady;
    gml_samples_clear(&samples);
    return ok;
}

static bool measure_at(calibration *job, gml_describe_fn describe, gml_point point, double *rate) {
    gml_context *context = job->verifier->context;
    point.shader_dir = context->desc.builtin_shader_dir;
    point.seed = 1;
    gml_case *c = gml_context_describe(context, &point, describe);
    gml_bound *bound = gml_bind(context, c, job->error);
    gml_verdict verdict = {0};
    bool ok = bound && gml_verify(job->verifier, bound, &(gml_verify_desc){0}, &verdict, job->error) &&
              (!job->timer || sample_rate(job, bound, point.cold ? 21 : 5, &verdict, rate));
    gml_arena_free(&verdict.arena);
    gml_release(bound);
    gml_case_destroy(c);
    return ok;
}

bool gml_measure_own_case(gml_timer *timer, gml_verifier *verifier, gml_describe_fn describe, const gml_point *point,
                          double *rate, gml_error *error) {
    return measure_at(&(calibration){timer, verifier, .error = error}, describe, *point, rate);
}

static bool measure_rate(calibration *job, gml_describe_fn describe, uint64_t size, bool cold, double *rate) {
    gml_param passes = {"passes", {.number = (double)stream_size(job->verifier->context->device) / (double)size}};
    return measure_at(job, describe, (gml_point){.defines = {&passes, 1}, .size_bytes = size, .cold = cold}, rate) ||
           GML_FAIL(job->error, "cannot measure the device's ceilings: %s", job->error->text);
}

static bool measure_rates(calibration *job) {
    const gml_device *device = job->verifier->context->device;
    for (gml_ceiling ceiling = 0; ceiling < GML_CEILING_NONE; ceiling++)
        if (!measure_rate(job, ceiling_cases[ceiling], ceiling_size(device, ceiling), job->found.bound_by_memory,
                          &job->found.rate[ceiling]))
            return false;
    return true;
}

void gml_verify_ceilings(gml_verifier *verifier) {
    gml_error ignored;
    measure_rates(&(calibration){.verifier = verifier, .error = &ignored});
}

/* The smallest power of two at which repeated reads have fallen to within 10% of the memory's rate. */
static bool find_last_cache(calibration *job, uint64_t *bytes) {
    double memory_rate = 0;
    *bytes = job->found.size_bytes;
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

bool gml_prepare_eviction(gml_timer *timer, const gml_ceilings *ceilings, gml_error *error) {
    gml_context *context = timer->desc.context;
    /* Shorter evictions would be timed mostly by their launch. */
    uint64_t least = (context->device->type == GML_INTEGRATED ? 16 : 64) * GML_MIB;
    if (!ceilings->bound_by_memory)
        least = GML_MIB;
    uint64_t bytes =
        GML_MIN(gml_device_comfortable_size(context->device), GML_MAX(4 * ceilings->last_cache_bytes, least));
    if (bytes == context->utilities.eviction.bytes)
        return true;
    timer->guard.fastest.eviction_ns = timer->guard.settled.eviction_ns = 0;
    return gml_utilities_prepare_eviction(&context->utilities, context->commands, bytes, error);
}

bool gml_measure_ceilings(gml_timer *timer, gml_verifier *verifier, gml_ceilings *ceilings, gml_error *error) {
    const gml_device *device = verifier->context->device;
    calibration job = {timer, verifier, {.size_bytes = stream_size(device), device->type != GML_CPU}, error};
    if (!find_last_cache(&job, &job.found.last_cache_bytes) || !gml_prepare_eviction(timer, &job.found, error))
        return false;
    job.found.fastest_clocks_then.eviction_ns = 0; /* it may have been of another size */
    if (!measure_rates(&job))
        return false;
    *ceilings = job.found;
    return true;
}
