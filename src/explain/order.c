/* The order in which the target would touch the cache. The traced run's own order is of no use: threads that log fall
   behind the others, and a CPU runs one workgroup at a time. So each touch is given a time, as log.h describes. */
#include "explain/trace.h"

#include <math.h>
#include <stdlib.h>

#define DIGIT_BITS 11
/* GPUs are built so that their cache has about a line for each thread that they hold. */
#define CACHE_BYTES_A_THREAD 160

void gml_set_order(const gml_trace *trace, const gml_step_trace *step, double visits, uint32_t *settings) {
    const gml_target *target = &trace->explanation->target;
    const uint64_t by_cache = target->cache_bytes / CACHE_BYTES_A_THREAD;
    const uint64_t threads = target->resident_threads ? GML_MIN(target->resident_threads, by_cache) : by_cache;
    const uint64_t groups = GML_MAX(step->groups, 1);
    const uint64_t wave = GML_MAX(GML_MIN(threads / gml_threads_of(step), groups), 1);
    const double turns = ceil(visits / (double)(groups * gml_threads_of(step)) / GML_LINES_A_TURN);
    settings[GML_LOG_WAVE] = (uint32_t)wave;
    settings[GML_LOG_WAVE_TIME] = (uint32_t)GML_MIN(GML_MAX(turns, 1) * (double)wave, UINT32_MAX);
    /* A line that was touched in the last turn or two is still in the cache, and so is any line if all of them fit. */
    const bool fits = trace->run.line_count <= target->cache_bytes / GML_LINE_BYTES;
    settings[GML_LOG_RECENT_SHIFT] = fits ? 31 : (uint32_t)log2((double)wave) + 1;
}

/* A radix sort, which keeps the log's order among equal times. */
void gml_sort_touches(gml_step_trace *step) {
    gml_touch *spare = gml_allocate(step->touch_count, sizeof *spare);
    gml_touch *from = step->touches;
    gml_touch *to = spare;
    uint32_t all_bits = 0;
    for (size_t i = 0; i < step->touch_count; i++)
        all_bits |= from[i].time;
    for (uint32_t shift = 0; shift < 32 && all_bits >> shift; shift += DIGIT_BITS) {
        const uint32_t mask = (1U << DIGIT_BITS) - 1;
        uint32_t starts[(1U << DIGIT_BITS) + 1] = {0};
        for (size_t i = 0; i < step->touch_count; i++)
            starts[(from[i].time >> shift & mask) + 1]++;
        for (uint32_t digit = 0; digit < mask; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < step->touch_count; i++)
            to[starts[from[i].time >> shift & mask]++] = from[i];
        gml_touch *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; from == spare && i < step->touch_count; i++)
        step->touches[i] = spare[i];
    free(spare);
}
