/* The device's timestamps: whether to believe them, and their ticks as times. */
#include "base/os.h"
#include "timing/batch.h"

#include <math.h>

double gml_ticks_ns(gml_timer *timer, gml_queue queue, uint64_t ticks) {
    uint64_t *step = &timer->tick_step[queue];
    for (uint64_t other = ticks; other;) {
        uint64_t remainder = *step % other;
        *step = other;
        other = remainder;
    }
    /* A time too short for the timer is one step of it, never 0. */
    return (double)GML_MAX(ticks, GML_MAX(*step, 1)) * timer->desc.context->device->timestamp_period_ns;
}

double gml_stamped_ns(gml_timer *timer, const gml_commands *commands, uint32_t stamp) {
    return gml_ticks_ns(timer, gml_commands_queue(commands), gml_commands_ticks(commands, stamp, stamp + 1));
}

double gml_timer_step_ns(const gml_timer *timer, const gml_bound *bound, bool host_timer) {
    uint64_t ticks = GML_MAX(timer->tick_step[bound->c->steps[0].order.queue], 1);
    return host_timer ? gml_os_clock_step_ns() : (double)ticks * bound->context->device->timestamp_period_ns;
}

static void record_spin(const gml_timer *timer, gml_commands *commands, gml_spin spin, bool stamped) {
    gml_launch launch = gml_utility_spin(&timer->desc.context->utilities, spin);
    launch.grid[0] = 1; /* so that it is short on any device */
    if (stamped)
        gml_record_stamp(commands);
    gml_record_launch(commands, &launch);
    if (stamped)
        gml_record_stamp(commands);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

void gml_record_canary(const gml_timer *timer, gml_commands *commands) {
    record_spin(timer, commands, GML_SPIN_CANARY, true);
}

/* Some drivers give stamps that are zero, or in another unit than they state. Others put off a stamp until the end of
   the work around it, so the stamped work lies between other work, as a sample does. */
bool gml_test_stamps(gml_timer *timer, gml_error *error) {
    gml_context *context = timer->desc.context;
    gml_commands *commands = context->commands;
    bool offered = gml_gpu_queue_has_stamps(context->desc.gpu, GML_QUEUE_MAIN) && context->device->timestamp_bits;
    context->trusts_stamps = false;
    for (int tries = 0; offered && tries < 20 && !context->trusts_stamps; tries++) {
        gml_commands_begin(commands, 6);
        record_spin(timer, commands, GML_SPIN_CANARY, false);
        gml_record_canary(timer, commands);
        record_spin(timer, commands, GML_SPIN_LOAD, true);
        gml_record_canary(timer, commands);
        double start = gml_os_now_ns();
        if (!gml_commands_run(commands, error))
            return false;
        double wall_ns = gml_os_now_ns() - start;
        double load_ns = gml_stamped_ns(timer, commands, 2);
        double canary_ns = fmin(gml_stamped_ns(timer, commands, 0), gml_stamped_ns(timer, commands, 4));
        context->trusts_stamps = load_ns > 0.2 * wall_ns && load_ns < 1.05 * wall_ns && canary_ns > load_ns / 100;
        if (context->trusts_stamps && !(timer->quickest_canary_ns > 0 && timer->quickest_canary_ns < canary_ns))
            timer->quickest_canary_ns = canary_ns;
    }
    return true;
}

/* The canary may be faster than at the last test, since the clock climbs. */
static bool is_possible(const gml_timer *timer, gml_stamp_evidence evidence) {
    return evidence.stamped_ns <= 1.05 * evidence.wall_ns + 2 * gml_os_clock_step_ns() && !evidence.has_empty_time &&
           evidence.canary_ns >= timer->quickest_canary_ns / 4;
}

bool gml_judge_stamps(gml_timer *timer, gml_stamp_evidence evidence, bool *believable, gml_error *error) {
    /* The host's clock also counts submitting and waking, so a shortfall is only a reason to test. */
    bool falls_short = evidence.stamped_ns < 0.5 * evidence.wall_ns - 0.5 * GML_MS;
    if ((falls_short || !is_possible(timer, evidence)) && !gml_test_stamps(timer, error))
        return false;
    *believable = timer->desc.context->trusts_stamps && is_possible(timer, evidence);
    return true;
}
