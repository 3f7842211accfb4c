#include "run/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void gml_result_clear(gml_result *result) {
    gml_arena_free(&result->arena);
    gml_arena_free(&result->verdict.arena);
    gml_samples_clear(&result->samples);
    *result = (gml_result){result->experiment, result->planned, result->of_old_version, result->needs_closed_queue,
                           result->stage};
}

void gml_result_stop(gml_result *result, const gml_error *error) {
    result->status = error->unsupported ? GML_SKIPPED : GML_FAILED;
    result->reason = gml_arena_format(&result->arena, "%s", error->text);
    result->time = (gml_summary){0};
    result->verdict.digest_count = result->stages_ns.count = 0;
    gml_samples_clear(&result->samples);
}

char *gml_result_name(gml_arena *arena, const gml_result *result, bool with_experiment) {
    char *whole = gml_case_name(result->experiment, &result->planned);
    char *name = gml_arena_format(arena, "%s", whole + (with_experiment ? 0 : strlen(result->experiment->id) + 1));
    free(whole);
    gml_make_printable(name);
    return name;
}

/* An interval that is no wider than it has to be says nothing against the samples. */
static bool is_noisy(const gml_result *result) {
    double least = fmax(result->least_half_width, result->samples.timer_step_ns / result->time.median);
    return gml_relative_half_width(result->time) > fmax(0.02, 1.001 * least);
}

static bool is_cache_assisted(const gml_result *result, const gml_ceilings *ceilings) {
    uint64_t bytes = result->work.working_set_bytes;
    return result->executor != GML_BY_CPU && bytes > 0 && bytes < 4 * ceilings->last_cache_bytes;
}

static bool is_faster_than_memory(const gml_result *result, const gml_ceilings *ceilings) {
    const double *rate = ceilings->rate;
    double highest = fmax(rate[GML_CEILING_READ], fmax(rate[GML_CEILING_WRITE], rate[GML_CEILING_COPY]));
    return ceilings->bound_by_memory && result->executor != GML_BY_CPU && !is_cache_assisted(result, ceilings) &&
           (double)result->work.working_set_bytes / result->time.median > 1.10 * highest;
}

bool gml_result_has_flag(const gml_result *result, const gml_ceilings *ceilings, gml_flag flag) {
    if (result->status != GML_OK)
        return false;
    switch (flag) {
    case GML_CLOCK_UNSTEADY: return result->samples.clock_unsteady;
    case GML_NOISY: return is_noisy(result);
    case GML_NEAR_TIMER_RESOLUTION: return result->time.median < 100 * result->samples.timer_step_ns;
    case GML_FASTER_THAN_MEMORY: return is_faster_than_memory(result, ceilings);
    default: return is_cache_assisted(result, ceilings);
    }
}

double gml_result_ceiling_share(const gml_result *result, const gml_ceilings *ceilings) {
    if (result->work.ceiling == GML_CEILING_NONE || result->executor == GML_BY_CPU)
        return 0;
    return gml_rate(&result->work, result->time.median) / ceilings->rate[result->work.ceiling];
}

bool gml_result_ceiling_binds(const gml_result *result, const gml_ceilings *ceilings) {
    const gml_work_desc *work = &result->work;
    if (result->status != GML_OK || !(gml_result_ceiling_share(result, ceilings) > 0))
        return false;
    /* An update in place counts each byte twice; more than that is reuse. */
    const bool reuses = work->working_set_bytes && work->bytes > 2 * work->working_set_bytes;
    const bool from_cache = reuses || (!result->planned.point.cold && is_cache_assisted(result, ceilings));
    const bool of_arithmetic = work->ceiling == GML_CEILING_FP32;
    const double memory_ns = (double)work->bytes / ceilings->rate[of_arithmetic ? GML_CEILING_READ : work->ceiling];
    const double arithmetic_ns = (double)work->flops / ceilings->rate[GML_CEILING_FP32];
    if (of_arithmetic)
        return from_cache || arithmetic_ns >= memory_ns;
    return !from_cache && !result->depends_on_host && memory_ns >= arithmetic_ns;
}

double gml_result_registers(const gml_result *result) {
    static const char *const names[] = {"Register Count", "VGPRs"}; /* NVIDIA's and AMD's */
    double most = 0;
    for (size_t i = 0; i < result->dispatch_count; i++)
        for (size_t k = 0; k < GML_COUNT(names); k++) {
            const gml_value *count = gml_params_find(result->dispatches[i].statistics, names[k]);
            most = count ? fmax(most, count->number) : most;
        }
    return most;
}

gml_timing gml_result_timing(const gml_result *result) {
    return (gml_timing){&result->samples, result->time, (double)result->work.items};
}

const char *gml_flag_name(gml_flag flag) {
    static const char *const names[] = {"clock_unsteady", "noisy", "near_timer_resolution", "faster_than_memory",
                                        "cache_assisted"};
    return names[flag];
}

const char *gml_status_name(gml_status status) {
    static const char *const names[] = {"not run", "ok", "skipped", "failed"};
    return names[status];
}

const char *gml_stage_name(gml_tuning_stage stage) {
    static const char *const names[] = {NULL, "screened", "final", "reference"};
    return names[stage];
}

const char *gml_check_name(gml_check check) {
    static const char *const names[] = {"none", "exact", "tolerance", "baseline"};
    return names[check];
}
