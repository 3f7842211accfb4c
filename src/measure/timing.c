/* Takes one batch of samples, by timestamps or by the host's clock, with the clocks read around it. */
#include "base/os.h"
#include "measure/trial.h"

#define CLOCK_STAMPS 4

static double as_seen(const gml_engine *engine, gml_timed what, double ns) {
    return engine->desc.seams.replace_time ? engine->desc.seams.replace_time(what, ns) : ns;
}

static void record_clock_reading(const gml_engine *engine, gml_commands *commands) {
    bool evicts = engine->chores.eviction.buffer;
    /* A submission's first dispatch starts late, and a first eviction also writes dirty lines back. */
    if (evicts) {
        gml_chore_evict(&engine->chores, commands);
    } else {
        const gml_launch launch = gml_chore_spin(&engine->chores, GML_SPIN_CANARY);
        gml_record_launch(commands, &launch);
        gml_record_barrier(commands, GML_SCOPE_ALL);
    }
    gml_record_stamp(commands);
    if (evicts)
        gml_chore_evict(&engine->chores, commands);
    gml_record_stamp(commands);
    gml_record_barrier(commands, GML_SCOPE_ALL);
    gml_engine_record_stamped_spin(engine, commands, GML_SPIN_CANARY);
}

static gml_clocks clock_reading(gml_engine *engine, const gml_commands *commands, uint32_t stamp) {
    gml_clocks clocks = {.canary_ns =
                             as_seen(engine, GML_TIMED_CANARY, gml_engine_stamped_ns(engine, commands, stamp + 2))};
    if (engine->chores.eviction.buffer)
        clocks.eviction_ns = as_seen(engine, GML_TIMED_EVICTION, gml_engine_stamped_ns(engine, commands, stamp));
    return clocks;
}

static bool read_clocks(gml_trial *trial, gml_clocks *clocks) {
    gml_engine *engine = trial->engine;
    gml_commands_begin(engine->commands, CLOCK_STAMPS);
    record_clock_reading(engine, engine->commands);
    if (!gml_commands_run(engine->commands, trial->error))
        return false;
    *clocks = clock_reading(engine, engine->commands, 0);
    return true;
}

static bool runs_on_device(const gml_trial *trial) { return trial->result->executor != GML_BY_CPU; }

/* A first run's time is only an estimate, so it need not wait for the end of the opening load. */
gml_keeper *gml_trial_keeper_to_pause(const gml_trial *trial) {
    bool shares_the_device = trial->first_run && gml_os_now_ns() < trial->engine->load_end_ns;
    return shares_the_device ? NULL : trial->engine->keeper;
}

static void record_preparation(const gml_trial *trial, gml_commands *commands, bool poison) {
    gml_trial_record_reset(trial, commands, poison);
    if (trial->c->point->cold && runs_on_device(trial) && trial->engine->chores.eviction.buffer)
        gml_chore_evict(&trial->engine->chores, commands);
}

bool gml_trial_prepare_apart(gml_trial *trial, bool poison) {
    gml_commands_begin(trial->engine->commands, 0);
    record_preparation(trial, trial->engine->commands, poison);
    return gml_commands_run(trial->engine->commands, trial->error);
}

static void record_stamped_steps(const gml_trial *trial, gml_commands *commands, gml_step_range steps) {
    gml_record_stamp(commands);
    gml_trial_record_steps(trial, commands, steps);
    gml_record_stamp(commands);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

static gml_commands *begin_stamped(gml_trial *trial, size_t stamps) {
    gml_commands *commands = gml_engine_commands(trial->engine, trial->c->steps[0].order.queue, 0, trial->error);
    if (commands)
        gml_commands_begin(commands, (uint32_t)stamps);
    return commands;
}

static bool run_alone(gml_trial *trial, gml_commands *commands) {
    gml_commands_end(commands);
    gml_keeper *keeper = gml_trial_keeper_to_pause(trial);
    gml_keeper_pause(keeper);
    bool ok = gml_commands_run(commands, trial->error);
    gml_keeper_resume(keeper);
    return ok;
}

/* Reading the clocks evicts the cache, so a warm batch then starts with a run that is not recorded. */
static size_t lead_in_runs(const gml_trial *trial, const gml_clocks *around) {
    return around && !trial->c->point->cold;
}

static bool take_together(gml_batch *batch, gml_clocks *around) {
    gml_trial *trial = batch->trial;
    gml_engine *engine = trial->engine;
    size_t lead_in = lead_in_runs(trial, around);
    size_t runs = lead_in + batch->count;
    gml_commands *commands = begin_stamped(trial, 2 * (runs + CLOCK_STAMPS));
    if (!commands)
        return false;
    if (around)
        record_clock_reading(engine, commands);
    for (size_t i = 0; i < runs; i++) {
        record_preparation(trial, commands, i + 1 == runs);
        record_stamped_steps(trial, commands, gml_all_steps(trial));
    }
    if (around)
        record_clock_reading(engine, commands);
    if (!run_alone(trial, commands))
        return false;
    uint32_t stamp = (around ? CLOCK_STAMPS : 0) + 2 * (uint32_t)lead_in;
    if (around)
        around[0] = clock_reading(engine, commands, 0);
    for (size_t i = 0; i < batch->count; i++, stamp += 2)
        batch->samples_ns[i] = as_seen(engine, GML_TIMED_SAMPLE, gml_engine_stamped_ns(engine, commands, stamp));
    if (around)
        around[1] = clock_reading(engine, commands, stamp);
    return true;
}

/* A transfer queue has stamps, but cannot prepare a sample or read the clocks. */
static bool samples_share_a_submission(const gml_trial *trial) {
    return !trial->result->host_timer && gml_trial_is_one_submission(trial, gml_all_steps(trial)) &&
           trial->c->steps[0].order.queue != GML_QUEUE_TRANSFER;
}

static bool take_one_by_one(gml_batch *batch, gml_clocks *around) {
    gml_trial *trial = batch->trial;
    gml_keeper *keeper = gml_trial_keeper_to_pause(trial);
    gml_schedule *schedule = gml_schedule_create(trial, gml_all_steps(trial));
    gml_keeper_pause(keeper);
    bool ok = schedule && (trial->first_run || gml_engine_move_to_quiet_core(trial->engine, trial->error)) &&
              (!around || read_clocks(trial, &around[0]));
    if (ok && lead_in_runs(trial, around))
        ok = gml_trial_prepare_apart(trial, false) && gml_schedule_run(schedule, &batch->samples_ns[0]);
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = gml_trial_prepare_apart(trial, i + 1 == batch->count) && gml_schedule_run(schedule, &batch->samples_ns[i]);
    ok = ok && (!around || read_clocks(trial, &around[1]));
    gml_keeper_resume(keeper);
    return ok;
}

static bool take(void *context, gml_clocks *around) {
    gml_batch *batch = context;
    double start = gml_os_now_ns();
    bool ok = samples_share_a_submission(batch->trial) ? take_together(batch, around) : take_one_by_one(batch, around);
    batch->wall_ns = gml_os_now_ns() - start;
    gml_engine_had_company(batch->trial->engine); /* a whole run of another may fit inside this case */
    return ok;
}

static bool load_then_read(void *context, double ns, gml_clocks *after) {
    gml_trial *trial = ((gml_batch *)context)->trial;
    gml_keeper_load(trial->engine->keeper, ns);
    gml_keeper_pause(trial->engine->keeper);
    bool ok = read_clocks(trial, after);
    gml_keeper_resume(trial->engine->keeper);
    if (ok && trial->engine->desc.verbose)
        gml_log("  the clock was low; after %s of load the canary takes %s and the eviction %s",
                gml_format_time(ns).text, gml_format_time(after->canary_ns).text,
                gml_format_time(after->eviction_ns).text);
    return ok;
}

bool gml_batch_take(gml_batch *batch) { return take(batch, NULL); }

bool gml_batch_take_guarded(gml_batch *batch) {
    gml_engine *engine = batch->trial->engine;
    gml_result *result = batch->trial->result;
    if (!engine->keeper || !engine->trusts_stamps || !runs_on_device(batch->trial))
        return take(batch, NULL);
    gml_clocks clocks;
    bool steady = false;
    if (!gml_guard_take(&engine->guard, &(gml_guard_calls){take, load_then_read, batch}, &clocks, &steady))
        return false;
    result->clocks = gml_clocks_slowest(result->clocks, clocks);
    result->clock_unsteady |= !steady;
    return true;
}

static bool time_ranges_apart(gml_trial *trial, const gml_step_range *ranges, size_t count, double *ns) {
    gml_keeper_pause(trial->engine->keeper);
    bool ok = gml_engine_move_to_quiet_core(trial->engine, trial->error) && gml_trial_prepare_apart(trial, false);
    for (size_t i = 0; ok && i < count; i++) {
        gml_schedule *schedule = gml_schedule_create(trial, ranges[i]);
        ok = schedule && gml_schedule_run(schedule, &ns[i]);
    }
    gml_keeper_resume(trial->engine->keeper);
    return ok;
}

bool gml_trial_time_ranges(gml_trial *trial, const gml_step_range *ranges, size_t count, double *ns) {
    if (!samples_share_a_submission(trial) || 2 * count > GML_MAX_STAMPS)
        return time_ranges_apart(trial, ranges, count, ns);
    gml_commands *commands = begin_stamped(trial, 2 * count);
    if (!commands)
        return false;
    record_preparation(trial, commands, false);
    for (size_t i = 0; i < count; i++)
        record_stamped_steps(trial, commands, ranges[i]);
    if (!run_alone(trial, commands))
        return false;
    for (uint32_t i = 0; i < count; i++)
        ns[i] = gml_engine_stamped_ns(trial->engine, commands, 2 * i);
    return true;
}
