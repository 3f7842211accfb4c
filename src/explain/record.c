/* Runs a case's tracing copies twice. The first run only counts each site's visits, in all workgroups. From those
   counts the second knows how many workgroups and how many cache lines it can log. */
#include "explain/trace.h"

#include <stdlib.h>

/* For a whole case. A step gets a share by its visits, or an equal one if that is more, so the log holds at most twice
   the room below: 237 MiB, with the filters. */
#define WANTED_ACCESSES (1U << 19)
#define ACCESS_ROOM (4U << 20)
#define WANTED_TOUCHES (1U << 19)
#define TOUCH_ROOM (3U << 20)
#define FILTER_WORDS (1U << 19)

#define FEW_GROUPS 8 /* with fewer, the first and the last are not logged as well */
#define LEAST_LINES 1024
#define LEAST_CACHE_LINES 32
#define MOST_RUNS 3

typedef struct totals {
    double all, in_buffers;
} totals;

static totals visits_of(const gml_step_trace *step) {
    totals sum = {0};
    for (uint32_t site = 0; site < step->log->copy->site_count; site++) {
        sum.all += (double)step->visits[site];
        sum.in_buffers += gml_access_at(step, site)->space == GML_SPACE_SHARED ? 0 : (double)step->visits[site];
    }
    return sum;
}

static bool run_once(gml_trace *trace, gml_error *error) {
    return gml_reset(&trace->run.bound, GML_POISON, error) && gml_logged_run(&trace->run, error);
}

static bool count_visits(gml_trace *trace, gml_error *error) {
    gml_logged *run = &trace->run;
    for (gml_step_log *log = run->logs; log < run->logs + run->log_count; log++) {
        log->settings[GML_LOG_STRIPES] = run->log_count > 64 ? 16 : 256;
        log->reply_words = log->settings[GML_LOG_STRIPES] * (uint32_t)log->copy->site_count;
        log->settings[GML_LOG_TOTALS] = log->head_words;
    }
    if (!run_once(trace, error))
        return false;
    for (gml_step_log *log = run->logs; log < run->logs + run->log_count; log++) {
        gml_step_trace *step = GML_APPEND(&trace->scratch, trace->steps, trace->step_count);
        const uint32_t *seen = log->reply + GML_LOG_SEEN_GRID;
        const uint32_t lanes = log->reply[GML_LOG_SEEN_LANES];
        *step = (gml_step_trace){log, lanes ? GML_MIN(lanes, GML_MAX_LANES) : trace->explanation->target.lanes,
                                 (uint64_t)seen[0] * seen[1] * seen[2]};
        step->visits = gml_arena_allocate(&trace->scratch, log->copy->site_count, sizeof *step->visits);
        for (uint32_t i = 0; i < log->reply_words; i++)
            step->visits[i / log->settings[GML_LOG_STRIPES]] += log->reply[log->head_words + i];
        for (size_t axis = 0; axis < 3; axis++)
            log->settings[GML_LOG_GRID + axis] = seen[axis];
        log->settings[GML_LOG_TOTALS] = log->reply_words = 0;
    }
    return true;
}

static double share_of(const gml_trace *trace, double own, double all) {
    return GML_MAX(all > 0 ? own / all : 0, 1.0 / (double)trace->step_count);
}

/* Lets each thread log as many visits to each site as surely fit. */
static void cut_short(gml_step_trace *step, uint32_t *settings) {
    uint64_t sites = 0;
    for (size_t i = 0; i < step->log->copy->site_count; i++)
        sites += step->visits[i] > 0;
    const uint64_t most =
        settings[GML_LOG_ACCESS_ROOM] / GML_MAX(step->sampled_groups * gml_threads_of(step) * sites, 1);
    settings[GML_LOG_MOST_VISITS] = (uint32_t)GML_MAX(most, 1);
    step->cut = true;
}

static void sample_groups(gml_step_trace *step, uint32_t *settings, double share) {
    const double visits = visits_of(step).all;
    const double room = ACCESS_ROOM * share;
    const double a_group = GML_MAX(visits / (double)GML_MAX(step->groups, 1), 1);
    const double wanted = GML_MAX(WANTED_ACCESSES * share / a_group, GML_MIN(4 * FEW_GROUPS, room / 4 / a_group));
    step->period = (uint32_t)GML_MIN(gml_ceil_div(GML_MAX(step->groups, 1), (uint64_t)GML_MAX(wanted, 1)), UINT32_MAX);
    step->with_ends = step->period > 1 && wanted >= FEW_GROUPS;
    step->sampled_groups = GML_MIN(gml_ceil_div(step->groups, step->period) + 2ULL * step->with_ends, step->groups);
    settings[GML_LOG_GROUP_PERIOD] = step->period;
    settings[GML_LOG_WITH_ENDS] = step->with_ends;
    settings[GML_LOG_MOST_VISITS] = UINT32_MAX;
    /* A loop that waits for another workgroup may be longer this time. */
    settings[GML_LOG_ACCESS_ROOM] = (uint32_t)GML_MIN(2 * visits + 1024, room);
    if (a_group > room / 2) {
        settings[GML_LOG_ACCESS_ROOM] /= 2;
        cut_short(step, settings);
    }
}

static uint32_t first_line_shift(const gml_trace *trace, double visits) {
    const uint64_t cache_lines = trace->explanation->target.cache_bytes / GML_LINE_BYTES;
    const bool fits = trace->run.line_count <= cache_lines;
    uint32_t shift = 0;
    while (visits > (double)((uint64_t)WANTED_TOUCHES << shift) && trace->run.line_count >> shift >= 2 * LEAST_LINES &&
           (fits || cache_lines >> shift >= 2 * LEAST_CACHE_LINES))
        shift++;
    return shift;
}

static void sample_lines(const gml_trace *trace, const gml_step_trace *step, uint32_t *settings, double share) {
    const double room = GML_MIN(2 * visits_of(step).in_buffers + 1024, TOUCH_ROOM * share);
    gml_set_order(trace, step, visits_of(step).in_buffers, settings);
    settings[GML_LOG_LINE_SHIFT] = trace->line_shift;
    settings[GML_LOG_TOUCH_ROOM] = (uint32_t)room;
    settings[GML_LOG_FILTER_MASK] = (uint32_t)gml_floor_pow2((uint64_t)GML_MIN(2 * room, FILTER_WORDS * share) | 1) - 1;
}

static void lay_out(gml_step_log *log) {
    uint32_t *settings = log->settings;
    settings[GML_LOG_FILTER] = log->head_words;
    log->cleared_words = settings[GML_LOG_FILTER_MASK] + 1;
    settings[GML_LOG_TOUCHES] = log->head_words + log->cleared_words;
    settings[GML_LOG_ACCESSES] = settings[GML_LOG_TOUCHES] + settings[GML_LOG_TOUCH_ROOM] * GML_TOUCH_WORDS;
    log->body_words = settings[GML_LOG_TOUCH_ROOM] * GML_TOUCH_WORDS + settings[GML_LOG_ACCESS_ROOM] * GML_ACCESS_WORDS;
}

static bool fetch_logs(gml_trace *trace, gml_error *error) {
    bool ok = true;
    for (gml_step_trace *step = trace->steps; ok && step < trace->steps + trace->step_count; step++) {
        const gml_step_log *log = step->log;
        step->access_count = GML_MIN(log->reply[GML_LOG_ACCESS_COUNT], log->settings[GML_LOG_ACCESS_ROOM]);
        step->touch_count = trace->explanation->has_traffic ? log->reply[GML_LOG_TOUCH_COUNT] : 0;
        step->accesses = gml_arena_allocate(&trace->scratch, step->access_count, sizeof *step->accesses);
        step->touches = gml_arena_allocate(&trace->scratch, step->touch_count, sizeof *step->touches);
        ok = gml_logged_fetch(&trace->run, log, log->settings[GML_LOG_ACCESSES], step->access_count * GML_ACCESS_WORDS,
                              step->accesses, error) &&
             gml_logged_fetch(&trace->run, log, log->settings[GML_LOG_TOUCHES], step->touch_count * GML_TOUCH_WORDS,
                              step->touches, error);
    }
    return ok;
}

/* Whether every log fitted. If not, less is logged next time. */
static bool has_fitted(gml_trace *trace) {
    bool accesses_fit = true;
    trace->explanation->has_traffic = true;
    for (size_t i = 0; i < trace->step_count; i++) {
        gml_step_log *log = &trace->run.logs[i];
        trace->explanation->has_traffic &= log->reply[GML_LOG_TOUCH_COUNT] <= log->settings[GML_LOG_TOUCH_ROOM];
        if (log->reply[GML_LOG_ACCESS_COUNT] > log->settings[GML_LOG_ACCESS_ROOM] && !trace->steps[i].cut) {
            cut_short(&trace->steps[i], log->settings);
            accesses_fit = false;
        }
    }
    return accesses_fit && trace->explanation->has_traffic;
}

bool gml_trace_record(gml_trace *trace, gml_error *error) {
    if (!count_visits(trace, error))
        return false;
    totals all = {0};
    for (size_t i = 0; i < trace->step_count; i++) {
        all.all += visits_of(&trace->steps[i]).all;
        all.in_buffers += visits_of(&trace->steps[i]).in_buffers;
    }
    gml_step_log *logs = trace->run.logs;
    for (size_t i = 0; i < trace->step_count; i++)
        sample_groups(&trace->steps[i], logs[i].settings, share_of(trace, visits_of(&trace->steps[i]).all, all.all));
    trace->line_shift = first_line_shift(trace, all.in_buffers);
    for (unsigned runs = 1;; runs++) {
        for (size_t i = 0; i < trace->step_count; i++) {
            const double share = share_of(trace, visits_of(&trace->steps[i]).in_buffers, all.in_buffers);
            sample_lines(trace, &trace->steps[i], logs[i].settings, share);
            lay_out(&logs[i]);
        }
        if (!run_once(trace, error))
            return false;
        if (has_fitted(trace) || runs == MOST_RUNS)
            return fetch_logs(trace, error);
        trace->line_shift += trace->explanation->has_traffic ? 0 : 2;
    }
}
