/* Predicts a case's time. Each unit of the GPU needs some time for its part of a step: a count over a measured rate.
   The units work at once, so a step takes as long as the busiest. */
#include "explain/trace.h"

typedef struct counts {
    double global_sectors, cache_sectors, partial_sectors, atomic_sectors, passes;
} counts;

static counts count_step(const gml_step_trace *step) {
    counts sum = {0};
    for (uint32_t site = 0; site < step->log->copy->site_count; site++) {
        const gml_access *access = gml_access_at(step, site);
        const gml_site_cost *cost = &step->costs[site];
        if (access->space == GML_SPACE_SHARED) {
            sum.passes += cost->cost;
        } else if (access->reads && access->writes) {
            sum.atomic_sectors += cost->cost;
        } else {
            sum.global_sectors += access->space == GML_SPACE_GLOBAL ? cost->cost : 0;
            sum.cache_sectors += access->writes ? cost->cost - cost->partial_sectors : cost->cache_sectors;
            sum.partial_sectors += cost->partial_sectors;
        }
    }
    return sum;
}

/* A unit's time goes by the name of its largest part. */
static void add_unit(double *times, const gml_limit *names, const double *parts, size_t count) {
    size_t largest = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += parts[i];
        largest = parts[i] > parts[largest] ? i : largest;
    }
    times[names[largest]] = GML_MAX(times[names[largest]], sum);
}

static void add_memory(double *times, const gml_traffic *traffic, const gml_target *target, const gml_rates *rates) {
    const double alone = GML_MAX(traffic->read_alone, 0);
    const double read = GML_MAX(traffic->read - alone - traffic->written_partly, 0);
    const double written = traffic->written - traffic->written_partly;
    const double copied = GML_MIN(read, written);
    const double parts[] = {2 * copied / rates->stream[GML_CEILING_COPY] +
                                (read - copied) / rates->stream[GML_CEILING_READ] +
                                (written - copied) / rates->stream[GML_CEILING_WRITE],
                            alone / target->fetch_bytes / rates->of[GML_RATE_RANDOM_READS],
                            traffic->written_partly / target->sector_bytes / rates->of[GML_RATE_PARTIAL_WRITES]};
    static const gml_limit names[] = {GML_LIMIT_MEMORY, GML_LIMIT_RANDOM_READS, GML_LIMIT_PARTIAL_WRITES};
    add_unit(times, names, parts, GML_COUNT(parts));
}

static void time_step(const gml_trace *trace, const gml_step_trace *step, const gml_rates *rates, double *times) {
    const counts sum = count_step(step);
    add_memory(times, &step->traffic, &trace->explanation->target, rates);
    const double in_cache[] = {sum.cache_sectors / rates->of[GML_RATE_CACHE_READS],
                               sum.partial_sectors / rates->of[GML_RATE_CACHE_WRITES],
                               sum.atomic_sectors / rates->of[GML_RATE_ATOMICS]};
    static const gml_limit cache_names[] = {GML_LIMIT_CACHE, GML_LIMIT_PARTIAL_WRITES, GML_LIMIT_ATOMICS};
    add_unit(times, cache_names, in_cache, GML_COUNT(in_cache));
    times[GML_LIMIT_FIRST_CACHE] = sum.global_sectors / rates->of[GML_RATE_FIRST_CACHE];
    times[GML_LIMIT_SHARED] = sum.passes / rates->of[GML_RATE_SHARED];
    times[GML_LIMIT_LAUNCH] = (double)step->groups / rates->of[GML_RATE_WORKGROUPS];
}

void gml_predict(gml_trace *trace, const gml_rates *rates) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < trace->step_count; i++) {
        double times[GML_LIMIT_UNKNOWN] = {0};
        time_step(trace, &trace->steps[i], rates, times);
        double longest = 0;
        for (gml_limit limit = 0; limit < GML_LIMIT_UNKNOWN; limit++) {
            explanation->limits_ns[limit] += times[limit];
            longest = GML_MAX(longest, times[limit]);
        }
        explanation->limits_ns[GML_LIMIT_LAUNCH] += 1 / rates->of[GML_RATE_DISPATCHES];
        explanation->predicted_ns += longest + 1 / rates->of[GML_RATE_DISPATCHES];
    }
    /* Only the case as a whole states its arithmetic. */
    explanation->limits_ns[GML_LIMIT_ARITHMETIC] = (double)trace->c->work.flops / rates->stream[GML_CEILING_FP32];
    explanation->predicted_ns = GML_MAX(explanation->predicted_ns, explanation->limits_ns[GML_LIMIT_ARITHMETIC]);
}
