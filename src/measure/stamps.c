/* The device's clock: whether to believe it, and its ticks as times. */
#include "base/os.h"
#include "measure/trial.h"

double gml_engine_ticks_ns(gml_engine *engine, gml_queue queue, uint64_t ticks) {
    uint64_t *step = &engine->tick_step[queue];
    for (uint64_t other = ticks; other;) {
        uint64_t remainder = *step % other;
        *step = other;
        other = remainder;
    }
    /* A time too short for the timer is one step of it, never 0. */
    return (double)GML_MAX(ticks, GML_MAX(*step, 1)) * engine->device->timestamp_period_ns;
}

double gml_engine_stamped_ns(gml_engine *engine, const gml_commands *commands, uint32_t stamp) {
    return gml_engine_ticks_ns(engine, gml_commands_queue(commands), gml_commands_ticks(commands, stamp, stamp + 1));
}

double gml_trial_timer_step(const gml_trial *trial) {
    const gml_engine *engine = trial->engine;
    uint64_t ticks = GML_MAX(engine->tick_step[trial->c->steps[0].order.queue], 1);
    return trial->result->host_timer ? gml_os_clock_step_ns() : (double)ticks * engine->device->timestamp_period_ns;
}

bool gml_trial_can_stamp(const gml_trial *trial, gml_step_range range) {
    const gml_engine *engine = trial->engine;
    const gml_step *steps = trial->c->steps;
    if (!engine->trusts_stamps || steps[range.first].kind == GML_STEP_HOST ||
        steps[range.end - 1].kind == GML_STEP_HOST)
        return false;
    return gml_trial_is_one_submission(trial, range)
               ? gml_gpu_queue_has_stamps(engine->desc.gpu, steps[range.first].order.queue)
               : engine->device->has_common_clock;
}

void gml_engine_record_stamped_spin(const gml_engine *engine, gml_commands *commands, gml_spin spin) {
    const gml_launch launch = gml_chore_spin(&engine->chores, spin);
    gml_record_stamp(commands);
    gml_record_launch(commands, &launch);
    gml_record_stamp(commands);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

/* Some drivers give stamps that are zero, or in another unit than they state. */
bool gml_engine_test_stamps(gml_engine *engine, gml_error *error) {
    bool offered = gml_gpu_queue_has_stamps(engine->desc.gpu, GML_QUEUE_MAIN) && engine->device->timestamp_bits;
    for (int tries = 0; offered && tries < 20 && !engine->trusts_stamps; tries++) {
        gml_commands_begin(engine->commands, 2);
        gml_engine_record_stamped_spin(engine, engine->commands, GML_SPIN_LOAD);
        double start = gml_os_now_ns();
        if (!gml_commands_run(engine->commands, error))
            return false;
        double share = (double)gml_commands_ticks(engine->commands, 0, 1) * engine->device->timestamp_period_ns /
                       (gml_os_now_ns() - start);
        engine->trusts_stamps = share > 0.2 && share < 1.05;
    }
    return true;
}
