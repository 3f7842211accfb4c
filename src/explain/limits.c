/* Predicts a case's time. Each unit of the GPU needs some time for its part of a step: a count over a measured rate. */
#include "explain/trace.h"

#include <math.h>

typedef struct amount {
    double lines, sectors;
} amount;

typedef struct counts {
    amount loaded, stored; /* between the first cache and the last */
    double partial_sectors, atomic_sectors, first_cache_sectors, first_cache_passes, shared_passes;
    double most_loads, most_stores; /* the requests of one site */
} counts;

static counts count_step(const gml_step_trace *step) {
    counts sum = {0};
    for (uint32_t site = 0; site < step->log->copy->site_count; site++) {
        const gml_access *access = gml_access_at(step, site);
        const gml_site_cost *cost = &step->costs[site];
        if (access->space == GML_SPACE_SHARED) {
            sum.shared_passes += cost->cost;
        } else if (access->reads && access->writes) {
            sum.atomic_sectors += cost->cost;
        } else if (access->writes) {
            sum.stored = (amount){sum.stored.lines + cost->lines, sum.stored.sectors + cost->cost};
            sum.partial_sectors += cost->partial_sectors;
            sum.most_stores = GML_MAX(sum.most_stores, cost->requests);
        } else if (cost->cost > 0) {
            const double missing = cost->cache_sectors / cost->cost;
            sum.loaded = (amount){sum.loaded.lines + missing * cost->lines, sum.loaded.sectors + cost->cache_sectors};
            sum.most_loads = GML_MAX(sum.most_loads, missing * cost->requests);
        }
        if (access->space == GML_SPACE_GLOBAL) {
            sum.first_cache_sectors += cost->cost;
            sum.first_cache_passes += cost->passes;
        }
    }
    return sum;
}

/* A unit's time, which goes by the name of its largest part. */
typedef struct unit {
    double ns, largest_ns;
    gml_limit name;
} unit;

static void add_part(unit *to, gml_limit name, double ns) {
    to->ns += ns;
    to->name = ns > to->largest_ns ? name : to->name;
    to->largest_ns = GML_MAX(to->largest_ns, ns);
}

static double visiting_ns(gml_lone_visits visits, double visit_rate, double byte_rate) {
    return GML_MAX(visits.count / visit_rate, visits.bytes / byte_rate);
}

static unit time_memory(const gml_traffic *traffic, const gml_rates *rates) {
    const double *stream = rates->stream;
    const double read = GML_MAX(traffic->read - traffic->reads.bytes - traffic->partial_writes.bytes / 2, 0);
    const double written = GML_MAX(traffic->written - traffic->writes.bytes - traffic->partial_writes.bytes / 2, 0);
    const double copied = GML_MIN(read, written);
    unit memory = {0};
    add_part(&memory, GML_LIMIT_MEMORY,
             2 * copied / stream[GML_CEILING_COPY] + (read - copied) / stream[GML_CEILING_READ] +
                 (written - copied) / stream[GML_CEILING_WRITE]);
    add_part(&memory, GML_LIMIT_RANDOM_READS,
             visiting_ns(traffic->reads, rates->of[GML_RATE_RANDOM_READS], stream[GML_CEILING_READ]));
    add_part(&memory, GML_LIMIT_PARTIAL_WRITES,
             visiting_ns(traffic->writes, rates->of[GML_RATE_RANDOM_WRITES], stream[GML_CEILING_WRITE]) +
                 visiting_ns(traffic->partial_writes, rates->of[GML_RATE_PARTIAL_WRITES], stream[GML_CEILING_COPY]));
    return memory;
}

/* Loads and stores travel in opposite directions, at the same time. Whole sectors that go on to memory have paid for
   their way through the cache in the memory's rate. */
static unit time_last_cache(const gml_target *target, const gml_step_trace *step, const counts *sum,
                            const double *rate) {
    const double streamed =
        GML_MIN(sum->stored.sectors - sum->partial_sectors, step->traffic.written / target->sector_bytes);
    unit loads = {0};
    unit stores = {0};
    add_part(&loads, GML_LIMIT_CACHE,
             GML_MAX(sum->loaded.lines / rate[GML_RATE_CACHE_LINE_READS],
                     sum->loaded.sectors / rate[GML_RATE_CACHE_SECTOR_READS]));
    add_part(&stores, 2 * sum->partial_sectors > sum->stored.sectors ? GML_LIMIT_PARTIAL_WRITES : GML_LIMIT_CACHE,
             GML_MAX(sum->stored.lines / rate[GML_RATE_CACHE_LINE_WRITES],
                     (sum->stored.sectors - streamed) / rate[GML_RATE_CACHE_SECTOR_WRITES]));
    add_part(&stores, GML_LIMIT_ATOMICS,
             GML_MAX(sum->atomic_sectors / rate[GML_RATE_ATOMICS], step->busiest_line / rate[GML_RATE_TURNS]));
    return loads.ns > stores.ns ? loads : stores;
}

/* The first cache is taken to share its banks with shared memory. */
static unit time_on_chip(const counts *sum, const double *rate) {
    unit banks = {0};
    add_part(&banks, GML_LIMIT_FIRST_CACHE,
             GML_MAX(sum->first_cache_sectors / rate[GML_RATE_FIRST_CACHE],
                     sum->first_cache_passes / rate[GML_RATE_SHARED]));
    add_part(&banks, GML_LIMIT_SHARED, sum->shared_passes / rate[GML_RATE_SHARED]);
    return banks;
}

/* A thread keeps its place on the GPU while it waits, at a barrier or for memory. The trace does not say which load
   needs which, so only the sure waits for memory count: one, or one for each iteration of a loop that also stores. */
static unit time_waits(const gml_target *target, const gml_step_trace *step, const counts *sum, const double *rate) {
    const double threads = (double)(step->groups * gml_threads_of(step));
    const double subgroups = (double)(step->groups * gml_ceil_div(gml_threads_of(step), step->lanes));
    const double waits = GML_MIN(sum->most_loads, GML_MAX(sum->most_stores, subgroups)) / GML_MAX(subgroups, 1);
    const double waves = target->resident_threads ? GML_MAX(threads / target->resident_threads, 1) : 1;
    const double from_memory = GML_MIN(step->traffic.read / GML_MAX(sum->loaded.sectors * target->sector_bytes, 1), 1);
    unit waiting = {0};
    add_part(&waiting, GML_LIMIT_LATENCY, waves * waits * from_memory / rate[GML_RATE_WAITS]);
    add_part(&waiting, GML_LIMIT_BARRIERS, step->barriers * (double)gml_threads_of(step) / rate[GML_RATE_BARRIERS]);
    return waiting;
}

/* The units work at once, but each also stalls the others: two that are equally busy take about a quarter longer than
   either. The cube root of the sum of the cubes says so, and stays close to the largest time if there is one. */
static void add_step(gml_explanation *explanation, const gml_step_trace *step, const gml_rates *rates) {
    const counts sum = count_step(step);
    const unit units[] = {time_memory(&step->traffic, rates),
                          time_last_cache(&explanation->target, step, &sum, rates->of),
                          time_on_chip(&sum, rates->of),
                          time_waits(&explanation->target, step, &sum, rates->of),
                          {(double)step->groups / rates->of[GML_RATE_WORKGROUPS], .name = GML_LIMIT_LAUNCH}};
    double times[GML_LIMIT_UNKNOWN] = {0};
    double cubes = 0;
    for (const unit *each = units; each < units + GML_COUNT(units); each++) {
        times[each->name] = GML_MAX(times[each->name], each->ns);
        cubes += each->ns * each->ns * each->ns;
    }
    times[GML_LIMIT_LAUNCH] += 1 / rates->of[GML_RATE_DISPATCHES];
    for (gml_limit limit = 0; limit < GML_LIMIT_UNKNOWN; limit++)
        explanation->limits_ns[limit] += times[limit];
    explanation->predicted_ns += cbrt(cubes) + 1 / rates->of[GML_RATE_DISPATCHES];
}

void gml_predict(gml_trace *trace, const gml_rates *rates) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < trace->step_count; i++)
        add_step(explanation, &trace->steps[i], rates);
    /* Only the case as a whole states its arithmetic. */
    explanation->limits_ns[GML_LIMIT_ARITHMETIC] = (double)trace->c->work.flops / rates->stream[GML_CEILING_FP32];
    explanation->predicted_ns = GML_MAX(explanation->predicted_ns, explanation->limits_ns[GML_LIMIT_ARITHMETIC]);
}
