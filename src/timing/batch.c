/* Takes one batch of samples, by timestamps or by the host's clock. */
#include "timing/batch.h"

#include "base/os.h"

enum { CLOCK_STAMPS = 4, STAMP_TRIES = 3 };

static double as_seen(const gml_timer *timer, gml_timed what, const gml_case *c, double ns) {
    return timer->desc.replace_time ? timer->desc.replace_time(what, c, ns) : ns;
}

void gml_begin_round(gml_timer *timer) { timer->in_round = true; }

static void resume_idle_work(gml_timer *timer) {
    timer->last_reading = (gml_clocks){0};
    gml_keep_alive_resume(timer->desc.context->keep_alive);
}

void gml_end_round(gml_timer *timer) {
    timer->in_round = false;
    resume_idle_work(timer);
}

static void record_clock_reading(const gml_timer *timer, gml_commands *commands, bool with_eviction) {
    const gml_utilities *utilities = &timer->desc.context->utilities;
    bool evicts = with_eviction && utilities->eviction.buffer;
    /* A submission's first dispatch starts late, and a first eviction also writes dirty lines back. */
    if (evicts) {
        gml_utility_evict(utilities, commands);
    } else if (with_eviction) {
        const gml_launch launch = gml_utility_spin(utilities, GML_SPIN_CANARY);
        gml_record_launch(commands, &launch);
        gml_record_barrier(commands, GML_SCOPE_ALL);
    }
    gml_record_stamp(commands);
    if (evicts)
        gml_utility_evict(utilities, commands);
    gml_record_stamp(commands);
    gml_record_barrier(commands, GML_SCOPE_ALL);
    gml_record_canary(timer, commands);
}

/* `clocks` may be NULL. Gives the canary's time as it was stamped. */
static double clock_reading(gml_timer *timer, const gml_commands *commands, uint32_t stamp, gml_clocks *clocks) {
    double canary_ns = gml_stamped_ns(timer, commands, stamp + 2);
    if (clocks)
        *clocks = (gml_clocks){.canary_ns = as_seen(timer, GML_TIMED_CANARY, NULL, canary_ns)};
    if (clocks && timer->desc.context->utilities.eviction.buffer)
        clocks->eviction_ns = as_seen(timer, GML_TIMED_EVICTION, NULL, gml_stamped_ns(timer, commands, stamp));
    return canary_ns;
}

static bool read_clocks(gml_timer *timer, gml_clocks *clocks, double *canary_ns, gml_error *error) {
    gml_commands *commands = timer->desc.context->commands;
    timer->last_reading = (gml_clocks){0};
    gml_commands_begin(commands, CLOCK_STAMPS);
    record_clock_reading(timer, commands, clocks != NULL);
    if (!gml_commands_run(commands, error))
        return false;
    *canary_ns = clock_reading(timer, commands, 0, clocks);
    return true;
}

bool gml_read_clocks(gml_timer *timer, gml_clocks *clocks, gml_error *error) {
    return read_clocks(timer, clocks, &(double){0}, error);
}

static void record_preparation(const gml_batch_desc *batch, gml_commands *commands, size_t runs_left) {
    const gml_bound *bound = batch->bound;
    gml_record_reset(bound, commands, batch->poison && runs_left == 1 ? GML_POISON : 0);
    const bool leads_in = runs_left > batch->runs;
    if (!leads_in && bound->c->point->cold && gml_case_executor(bound->c) != GML_BY_CPU &&
        bound->context->utilities.eviction.buffer)
        gml_utility_evict(&bound->context->utilities, commands);
}

static bool take_together(gml_batch_desc *batch, gml_clocks *around, gml_stamp_evidence *evidence, gml_error *error) {
    gml_timer *timer = batch->timer;
    gml_bound *bound = batch->bound;
    gml_context *context = bound->context;
    const size_t runs = batch->lead_in + batch->runs;
    const bool reads_before = around && !(timer->last_reading.canary_ns > 0);
    const uint32_t first = reads_before ? CLOCK_STAMPS : 1;
    const uint32_t end = (uint32_t)(first + 2 * runs * batch->range_count);
    gml_commands *commands = gml_context_commands(context, bound->c->steps[0].order.queue, 0, error);
    if (!commands)
        return false;
    gml_commands_begin(commands, end + CLOCK_STAMPS);
    if (reads_before)
        record_clock_reading(timer, commands, true);
    else
        gml_record_stamp(commands);
    for (size_t left = runs; left; left--) {
        record_preparation(batch, commands, left);
        for (size_t i = 0; i < batch->range_count; i++) {
            gml_record_stamp(commands);
            gml_record_steps(bound, commands, batch->ranges[i]);
            gml_record_stamp(commands);
            gml_record_barrier(commands, GML_SCOPE_ALL);
        }
    }
    record_clock_reading(timer, commands, around != NULL);
    gml_commands_end(commands);
    gml_keep_alive_pause(context->keep_alive);
    double start = gml_os_now_ns();
    bool ok = gml_commands_run(commands, error);
    evidence->wall_ns = gml_os_now_ns() - start;
    if (ok && around)
        around[0] = timer->last_reading;
    const bool stays_paused = ok && around && timer->in_round && !batch->poison; /* a poisoned batch is verified next */
    if (!stays_paused)
        resume_idle_work(timer);
    if (!ok)
        return false;
    const double tick_ns = context->device->timestamp_period_ns;
    if (reads_before)
        clock_reading(timer, commands, 0, around);
    for (size_t i = 0, count = batch->runs * batch->range_count; i < count; i++) {
        uint32_t stamp = end - 2 * (uint32_t)(count - i);
        batch->ns[i] = as_seen(timer, GML_TIMED_SAMPLE, bound->c, gml_stamped_ns(timer, commands, stamp));
    }
    evidence->canary_ns = clock_reading(timer, commands, end, around ? around + 1 : NULL);
    if (stays_paused)
        timer->last_reading = around[1];
    for (uint32_t stamp = 0; stamp + 1 < end + CLOCK_STAMPS; stamp++) /* one that goes backwards wraps around */
        evidence->stamped_ns += (double)gml_commands_ticks(commands, stamp, stamp + 1) * tick_ns;
    batch->run_ns = (double)gml_commands_ticks(commands, first - 1, end - 1) * tick_ns / (double)runs;
    return true;
}

static bool run_ranges(gml_batch_desc *batch, gml_schedule *only, double *ns, gml_stamp_evidence *evidence,
                       gml_error *error) {
    gml_bound *bound = batch->bound;
    for (size_t i = 0; i < batch->range_count; i++) {
        gml_duration took;
        if (!(only ? gml_schedule_run(only, &took, error) : gml_run_steps(bound, batch->ranges[i], &took, error)))
            return false;
        ns[i] = took.wall_ns;
        if (!took.stamped)
            continue;
        ns[i] = gml_ticks_ns(batch->timer, bound->c->steps[batch->ranges[i].first].order.queue, took.ticks);
        evidence->stamped_ns += ns[i];
        evidence->wall_ns += took.wall_ns;
        evidence->has_empty_time |= !took.ticks && took.wall_ns > 0.2 * GML_MS;
    }
    return true;
}

static bool take_one_by_one(gml_batch_desc *batch, gml_clocks *around, gml_stamp_evidence *evidence, gml_error *error) {
    gml_timer *timer = batch->timer;
    gml_bound *bound = batch->bound;
    gml_context *context = bound->context;
    const bool on_device = gml_case_executor(bound->c) != GML_BY_CPU;
    const size_t runs = batch->lead_in + batch->runs;
    gml_arena arena = {0};
    gml_schedule *only = batch->range_count == 1 ? gml_schedule_create(&arena, bound, batch->ranges[0], error) : NULL;
    if (on_device)
        gml_keep_alive_pause(context->keep_alive);
    else
        resume_idle_work(timer);
    bool ok = (only || batch->range_count > 1) && (!on_device || gml_move_to_quiet_core(timer, error)) &&
              (!around || gml_read_clocks(timer, &around[0], error));
    double start = gml_os_now_ns();
    for (size_t left = runs; ok && left; left--) {
        gml_commands_begin(context->commands, 0);
        record_preparation(batch, context->commands, left);
        double *ns = batch->ns + (batch->runs - GML_MIN(left, batch->runs)) * batch->range_count;
        ok = gml_commands_run(context->commands, error) && run_ranges(batch, only, ns, evidence, error);
    }
    batch->run_ns = (gml_os_now_ns() - start) / (double)runs;
    if (ok && (around || evidence->wall_ns > 0))
        ok = read_clocks(timer, around ? around + 1 : NULL, &evidence->canary_ns, error);
    resume_idle_work(timer);
    gml_arena_free(&arena);
    return ok;
}

/* A transfer queue has stamps, but cannot prepare a sample or read the clocks. */
static bool samples_share_a_submission(const gml_batch_desc *batch) {
    const gml_bound *bound = batch->bound;
    return gml_can_stamp(bound, gml_all_steps(bound)) && gml_is_one_submission(bound, gml_all_steps(bound)) &&
           bound->c->steps[0].order.queue != GML_QUEUE_TRANSFER &&
           (batch->lead_in + batch->runs) * batch->range_count <= GML_MAX_BATCH + 1;
}

bool gml_take_batch(gml_batch_desc *batch, gml_clocks *around, gml_error *error) {
    gml_context *context = batch->bound->context;
    bool believable = false;
    for (int tries = 1; !believable; tries++) {
        gml_stamp_evidence evidence = {0};
        if (around)
            around[0] = around[1] = (gml_clocks){0};
        if (!(samples_share_a_submission(batch) ? take_together : take_one_by_one)(
                batch, context->trusts_stamps ? around : NULL, &evidence, error))
            return false;
        if (!(evidence.canary_ns > 0)) /* no stamp was used */
            return true;
        if (!gml_judge_stamps(batch->timer, evidence, &believable, error))
            return false;
        batch->timer->last_reading = believable ? batch->timer->last_reading : (gml_clocks){0};
        context->trusts_stamps &= believable || tries < STAMP_TRIES;
    }
    return true;
}
