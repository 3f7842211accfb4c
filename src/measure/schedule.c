/* Cuts steps into submissions and host calls, ties them together, and times the whole. */
#include "base/os.h"
#include "measure/trial.h"

/* One host step, or one submission. */
typedef struct segment {
    gml_step_range steps;
    gml_commands *commands; /* NULL on the host */
    bool recorded_ahead;
    gml_commands **host_waits; /* what the host waits for before it starts this */
    size_t host_wait_count;
} segment;

struct gml_schedule {
    gml_trial *trial;
    segment *segments;
    size_t count;
    bool stamped;
};

static bool share_a_queue(const gml_step *a, const gml_step *b) {
    return a->kind != GML_STEP_HOST && b->kind != GML_STEP_HOST && a->order.queue == b->order.queue;
}

static bool is_cut_before(const gml_trial *trial, size_t index) {
    return !share_a_queue(&trial->c->steps[index - 1], &trial->c->steps[index]) ||
           (trial->starts_submission && trial->starts_submission[index]);
}

bool gml_trial_is_one_submission(const gml_trial *trial, gml_step_range steps) {
    for (size_t i = steps.first + 1; i < steps.end; i++)
        if (is_cut_before(trial, i))
            return false;
    return true;
}

/* A submission waits only at its start and signals only at its end, so it is cut wherever another queue is tied in. */
static bool starts_segment(const gml_trial *trial, gml_step_range range, size_t index) {
    const gml_step *steps = trial->c->steps;
    if (index == range.first || is_cut_before(trial, index))
        return true;
    for (size_t other = range.first; other < range.end; other++)
        if (!share_a_queue(&steps[other], &steps[index]) &&
            (gml_step_waits_for(&steps[index], (gml_step_range){other, other + 1}) ||
             gml_step_waits_for(&steps[other], (gml_step_range){index - 1, index})))
            return true;
    return false;
}

static bool record_segment(const gml_schedule *schedule, const segment *part) {
    gml_trial *trial = schedule->trial;
    for (size_t i = part->steps.first; i < part->steps.end; i++) {
        const gml_dispatch_desc *dispatch = &trial->c->steps[i].dispatch;
        if (trial->launches[i].kernel && dispatch->resized_by_host &&
            !gml_launch_set_grid(&trial->launches[i], trial->engine->device, dispatch, trial->error))
            return false;
    }
    gml_commands_begin(part->commands, schedule->stamped ? 2 : 0);
    if (schedule->stamped)
        gml_record_stamp(part->commands);
    gml_trial_record_steps(trial, part->commands, part->steps);
    if (schedule->stamped)
        gml_record_stamp(part->commands);
    gml_commands_end(part->commands);
    return true;
}

static void tie_to_earlier(gml_schedule *schedule, segment *part) {
    gml_case *c = schedule->trial->c;
    const gml_step *step = &c->steps[part->steps.first];
    for (segment *earlier = schedule->segments; earlier < part; earlier++) {
        if (!earlier->commands || share_a_queue(&c->steps[earlier->steps.first], step) ||
            !gml_step_waits_for(step, earlier->steps))
            continue;
        if (earlier->recorded_ahead && part->recorded_ahead)
            gml_commands_chain(earlier->commands, part->commands);
        else
            *GML_APPEND(&c->arena, part->host_waits, part->host_wait_count) = earlier->commands;
    }
}

gml_schedule *gml_schedule_create(gml_trial *trial, gml_step_range steps) {
    gml_case *c = trial->c;
    gml_schedule *schedule = gml_arena_allocate(&c->arena, 1, sizeof *schedule);
    *schedule = (gml_schedule){trial, .stamped = gml_trial_can_stamp(trial, steps)};
    for (size_t i = steps.first; i < steps.end; i++) {
        const gml_step *step = &c->steps[i];
        if (starts_segment(trial, steps, i))
            *GML_APPEND(&c->arena, schedule->segments, schedule->count) =
                (segment){{i, i}, .recorded_ahead = step->kind != GML_STEP_HOST};
        segment *part = &schedule->segments[schedule->count - 1];
        part->steps.end++;
        part->recorded_ahead &= step->kind != GML_STEP_DISPATCH || !step->dispatch.resized_by_host;
    }
    size_t used[GML_QUEUE_COUNT] = {0};
    for (segment *part = schedule->segments; part < schedule->segments + schedule->count; part++) {
        const gml_step *step = &c->steps[part->steps.first];
        if (step->kind != GML_STEP_HOST) {
            part->commands =
                gml_engine_commands(trial->engine, step->order.queue, used[step->order.queue]++, trial->error);
            if (!part->commands || (part->recorded_ahead && !record_segment(schedule, part)))
                return NULL;
        }
        tie_to_earlier(schedule, part);
    }
    return schedule;
}

static bool run_on_host(const gml_trial *trial, size_t index) {
    const gml_step *step = &trial->c->steps[index];
    gml_host_call call = {.args = step->host.args.data, .c = trial->c, .step = (gml_step_id)index + 1};
    gml_view views[GML_MAX_SLOTS];
    size_t count = 0;
    for (; count < GML_MAX_SLOTS && step->host.slots[count].id; count++) {
        views[count] = gml_trial_view(trial, step->host.slots[count]);
        char *mapped = gml_buffer_mapped(views[count].buffer);
        if (!mapped)
            return GML_FAIL(trial->error, "a host step uses a buffer that the host cannot map");
        gml_buffer_invalidate(views[count].buffer);
        call.slots[count] = mapped + views[count].offset;
    }
    if (!gml_trial_drops(trial, step))
        step->host.run(&call);
    while (count)
        gml_buffer_flush(views[--count].buffer);
    return true;
}

static bool start_segment(const gml_schedule *schedule, const segment *part) {
    gml_trial *trial = schedule->trial;
    for (size_t i = 0; i < part->host_wait_count; i++)
        if (!gml_commands_wait(part->host_waits[i], trial->error))
            return false;
    if (!part->commands)
        return run_on_host(trial, part->steps.first);
    return (part->recorded_ahead || record_segment(schedule, part)) &&
           gml_commands_submit(part->commands, trial->error);
}

static double stamped_span_ns(const gml_schedule *schedule) {
    const gml_commands *origin = schedule->segments[0].commands;
    int64_t start = 0;
    int64_t end = 0;
    for (const segment *part = schedule->segments; part < schedule->segments + schedule->count; part++)
        if (part->commands) {
            start = GML_MIN(start, gml_commands_ticks_since(origin, part->commands, 0));
            end = GML_MAX(end, gml_commands_ticks_since(origin, part->commands, 1));
        }
    return gml_engine_ticks_ns(schedule->trial->engine, gml_commands_queue(origin), (uint64_t)(end - start));
}

bool gml_schedule_run(gml_schedule *schedule, double *ns) {
    bool ok = true;
    double start = gml_os_now_ns();
    for (size_t i = 0; ok && i < schedule->count; i++)
        ok = start_segment(schedule, &schedule->segments[i]);
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->segments[i].commands)
            ok &= gml_commands_wait(schedule->segments[i].commands, schedule->trial->error);
    double wall_ns = gml_os_now_ns() - start;
    *ns = ok && schedule->stamped ? stamped_span_ns(schedule) : GML_MAX(wall_ns, gml_os_clock_step_ns());
    bool agrees = schedule->count == 1 || *ns < 1.05 * wall_ns + GML_MS;
    return ok && (agrees || GML_FAIL(schedule->trial->error, "the timestamps of the device's queues disagree"));
}
