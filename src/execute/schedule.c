/* Cuts steps into submissions and host calls, ties them together, and times the whole. */
#include "base/os.h"
#include "execute/execute.h"

/* One host step, or one submission. */
typedef struct segment {
    gml_step_range steps;
    gml_commands *commands; /* NULL on the host */
    bool recorded_ahead;
    gml_commands **host_waits; /* what the host waits for before it starts this */
    size_t host_wait_count;
} segment;

struct gml_schedule {
    gml_bound *bound;
    segment *segments;
    size_t count;
    bool stamped;
};

static bool share_a_queue(const gml_step *a, const gml_step *b) {
    return a->kind != GML_STEP_HOST && b->kind != GML_STEP_HOST && a->order.queue == b->order.queue;
}

static bool is_cut_before(const gml_bound *bound, size_t index) {
    return !share_a_queue(&bound->c->steps[index - 1], &bound->c->steps[index]) || bound->starts_submission[index];
}

bool gml_is_one_submission(const gml_bound *bound, gml_step_range steps) {
    for (size_t i = steps.first + 1; i < steps.end; i++)
        if (is_cut_before(bound, i))
            return false;
    return true;
}

bool gml_can_stamp(const gml_bound *bound, gml_step_range steps) {
    const gml_context *context = bound->context;
    const gml_step *first = &bound->c->steps[steps.first];
    if (!context->trusts_stamps || first->kind == GML_STEP_HOST || bound->c->steps[steps.end - 1].kind == GML_STEP_HOST)
        return false;
    return gml_is_one_submission(bound, steps) ? gml_gpu_queue_has_stamps(context->desc.gpu, first->order.queue)
                                               : context->device->has_common_clock;
}

/* A submission waits only at its start and signals only at its end, so it is cut wherever another queue is tied in. */
static bool starts_segment(const gml_bound *bound, gml_step_range range, size_t index) {
    const gml_step *steps = bound->c->steps;
    if (is_cut_before(bound, index))
        return true;
    for (size_t other = range.first; other < range.end; other++)
        if (!share_a_queue(&steps[other], &steps[index]) &&
            (gml_step_waits_for(&steps[index], (gml_step_range){other, other + 1}) ||
             gml_step_waits_for(&steps[other], (gml_step_range){index - 1, index})))
            return true;
    return false;
}

static bool record_segment(const gml_schedule *schedule, const segment *part, gml_error *error) {
    gml_bound *bound = schedule->bound;
    for (size_t i = part->steps.first; i < part->steps.end; i++) {
        const gml_dispatch_desc *dispatch = &bound->c->steps[i].dispatch;
        if (bound->launches[i].kernel && dispatch->resized_by_host &&
            !gml_launch_set_grid(&bound->launches[i], bound->context->device, dispatch, error))
            return false;
    }
    gml_commands_begin(part->commands, schedule->stamped ? 2 : 0);
    if (schedule->stamped)
        gml_record_stamp(part->commands);
    gml_record_steps(bound, part->commands, part->steps);
    if (schedule->stamped)
        gml_record_stamp(part->commands);
    gml_commands_end(part->commands);
    return true;
}

static void tie_to_earlier(gml_arena *arena, gml_schedule *schedule, segment *part) {
    gml_case *c = schedule->bound->c;
    const gml_step *step = &c->steps[part->steps.first];
    for (segment *earlier = schedule->segments; earlier < part; earlier++) {
        if (!earlier->commands || share_a_queue(&c->steps[earlier->steps.first], step) ||
            !gml_step_waits_for(step, earlier->steps))
            continue;
        if (earlier->recorded_ahead && part->recorded_ahead)
            gml_commands_chain(earlier->commands, part->commands);
        else
            *GML_APPEND(arena, part->host_waits, part->host_wait_count) = earlier->commands;
    }
}

gml_schedule *gml_schedule_create(gml_arena *arena, gml_bound *bound, gml_step_range steps, gml_error *error) {
    gml_case *c = bound->c;
    gml_schedule *schedule = gml_arena_allocate(arena, 1, sizeof *schedule);
    *schedule = (gml_schedule){bound, .stamped = gml_can_stamp(bound, steps)};
    for (size_t i = steps.first; i < steps.end; i++) {
        const gml_step *step = &c->steps[i];
        if (i == steps.first || starts_segment(bound, steps, i))
            *GML_APPEND(arena, schedule->segments, schedule->count) =
                (segment){{i, i}, .recorded_ahead = step->kind != GML_STEP_HOST};
        segment *part = &schedule->segments[schedule->count - 1];
        part->steps.end++;
        part->recorded_ahead &= step->kind != GML_STEP_DISPATCH || !step->dispatch.resized_by_host;
    }
    size_t used[GML_QUEUE_COUNT] = {0};
    for (segment *part = schedule->segments; part < schedule->segments + schedule->count; part++) {
        const gml_step *step = &c->steps[part->steps.first];
        if (step->kind != GML_STEP_HOST) {
            part->commands = gml_context_commands(bound->context, step->order.queue, used[step->order.queue]++, error);
            if (!part->commands || (part->recorded_ahead && !record_segment(schedule, part, error)))
                return NULL;
        }
        tie_to_earlier(arena, schedule, part);
    }
    return schedule;
}

static bool run_on_host(const gml_bound *bound, size_t index, gml_error *error) {
    const gml_step *step = &bound->c->steps[index];
    gml_host_call call = {.args = step->host.args.data, .c = bound->c, .step = (gml_step_id)index + 1};
    gml_view views[GML_MAX_SLOTS];
    size_t count = 0;
    for (; count < GML_MAX_SLOTS && step->host.slots[count].id; count++) {
        views[count] = gml_bound_view(bound, step->host.slots[count]);
        char *mapped = gml_buffer_mapped(views[count].buffer);
        if (!mapped)
            return GML_FAIL(error, "a host step uses a buffer that the host cannot map");
        gml_buffer_invalidate(views[count].buffer);
        call.slots[count] = mapped + views[count].offset;
    }
    if (!gml_drops_step(bound, step))
        step->host.run(&call);
    while (count)
        gml_buffer_flush(views[--count].buffer);
    return true;
}

static bool start_segment(const gml_schedule *schedule, const segment *part, gml_error *error) {
    gml_bound *bound = schedule->bound;
    for (size_t i = 0; i < part->host_wait_count; i++)
        if (!gml_commands_wait(part->host_waits[i], error))
            return false;
    if (!part->commands)
        return run_on_host(bound, part->steps.first, error);
    return (part->recorded_ahead || record_segment(schedule, part, error)) &&
           gml_commands_submit(part->commands, error);
}

static uint64_t stamped_span(const gml_schedule *schedule) {
    const gml_commands *origin = schedule->segments[0].commands;
    int64_t start = 0;
    int64_t end = 0;
    for (const segment *part = schedule->segments; part < schedule->segments + schedule->count; part++)
        if (part->commands) {
            start = GML_MIN(start, gml_commands_ticks_since(origin, part->commands, 0));
            end = GML_MAX(end, gml_commands_ticks_since(origin, part->commands, 1));
        }
    return (uint64_t)end - (uint64_t)start;
}

bool gml_schedule_run(gml_schedule *schedule, gml_duration *took, gml_error *error) {
    bool ok = true;
    double start = gml_os_now_ns();
    for (size_t i = 0; ok && i < schedule->count; i++)
        ok = start_segment(schedule, &schedule->segments[i], error);
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->segments[i].commands)
            ok &= gml_commands_wait(schedule->segments[i].commands, error);
    double wall_ns = gml_os_now_ns() - start;
    *took = (gml_duration){GML_MAX(wall_ns, gml_os_clock_step_ns()), schedule->stamped,
                           ok && schedule->stamped && schedule->count ? stamped_span(schedule) : 0};
    return ok;
}

bool gml_run_steps(gml_bound *bound, gml_step_range steps, gml_duration *took, gml_error *error) {
    gml_arena arena = {0};
    gml_schedule *schedule = gml_schedule_create(&arena, bound, steps, error);
    bool ok = schedule && gml_schedule_run(schedule, took, error);
    gml_arena_free(&arena);
    return ok;
}
