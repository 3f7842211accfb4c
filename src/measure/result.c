#include "measure/result.h"

#include "measure/takes.h"

#include <math.h>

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
    case GML_CLOCK_UNSTEADY: return result->clock_unsteady;
    case GML_NOISY: return gml_relative_half_width(result->time) > 0.02 || gml_takes_disagree(result);
    case GML_NEAR_TIMER_RESOLUTION: return result->time.median < 100 * result->timer_step_ns;
    case GML_FASTER_THAN_MEMORY: return is_faster_than_memory(result, ceilings);
    default: return is_cache_assisted(result, ceilings);
    }
}

double gml_result_rate(const gml_result *result) {
    const gml_work_desc *work = &result->work;
    return (double)(work->ceiling == GML_CEILING_FP32 ? work->flops : work->bytes) / result->time.median;
}

double gml_result_ceiling_share(const gml_result *result, const gml_ceilings *ceilings) {
    if (result->work.ceiling == GML_CEILING_NONE || result->executor == GML_BY_CPU)
        return 0;
    return gml_result_rate(result) / ceilings->rate[result->work.ceiling];
}

gml_timing gml_result_timing(const gml_result *result) {
    return (gml_timing){result->time, (double)result->work.items, result->clocks.canary_ns};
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

const char *gml_check_name(gml_check check) {
    static const char *const names[] = {"none", "none", "exact", "tolerance", "baseline"};
    return names[check];
}
