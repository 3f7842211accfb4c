#include "measure/keeper.h"

#include "base/os.h"

#include <stdlib.h>

struct gml_keeper {
    gml_commands *commands[4]; /* two idle, two of load: one runs while the other waits, so there is no gap */
    gml_thread *thread;
    gml_monitor *monitor; /* of what follows */
    double load_until_ns;
    bool paused, drained, stopping;
};

static void drain(gml_keeper *keeper) {
    gml_error ignored;
    for (size_t i = 0; i < GML_COUNT(keeper->commands); i++)
        gml_commands_sleep_on(keeper->commands[i], &ignored);
}

/* A failure ends the thread quietly: the measuring thread meets it too, or the canary shows the fallen clock. */
static void keep_busy(void *context) {
    gml_keeper *keeper = context;
    gml_error ignored;
    bool working = true;
    gml_monitor_lock(keeper->monitor);
    for (unsigned turn = 0; working && !keeper->stopping; turn++) {
        bool loading = gml_os_now_ns() < keeper->load_until_ns;
        keeper->drained = keeper->paused && !loading;
        if (keeper->drained) {
            drain(keeper);
            gml_monitor_wake_all(keeper->monitor);
            gml_monitor_wait(keeper->monitor);
            continue;
        }
        gml_monitor_unlock(keeper->monitor);
        gml_commands *commands = keeper->commands[(loading ? 2 : 0) + turn % 2];
        gml_commands *previous = keeper->commands[(loading ? 2 : 0) + 1 - turn % 2];
        working = gml_commands_sleep_on(commands, &ignored) && gml_commands_submit(commands, &ignored) &&
                  gml_commands_sleep_on(previous, &ignored);
        gml_monitor_lock(keeper->monitor);
    }
    drain(keeper);
    keeper->stopping = true;
    gml_monitor_wake_all(keeper->monitor);
    gml_monitor_unlock(keeper->monitor);
}

gml_keeper *gml_keeper_start(gml_gpu *gpu, const gml_launch *idle, const gml_launch *load, gml_error *error) {
    gml_keeper *keeper = gml_allocate(1, sizeof *keeper);
    keeper->monitor = gml_monitor_create();
    for (size_t i = 0; i < GML_COUNT(keeper->commands); i++) {
        keeper->commands[i] = gml_commands_create(gpu, GML_QUEUE_MAIN, error);
        if (!keeper->commands[i]) {
            gml_keeper_stop(keeper);
            return NULL;
        }
        gml_commands_begin(keeper->commands[i], 0);
        gml_record_launch(keeper->commands[i], i < 2 ? idle : load);
    }
    keeper->thread = gml_thread_start(keep_busy, keeper);
    if (keeper->thread)
        return keeper;
    gml_error_set(error, false, "cannot start the thread that keeps the clock up");
    gml_keeper_stop(keeper);
    return NULL;
}

static void signal_flag(gml_keeper *keeper, bool *flag, bool value) {
    gml_monitor_lock(keeper->monitor);
    *flag = value;
    keeper->drained = false;
    gml_monitor_wake_all(keeper->monitor);
    gml_monitor_unlock(keeper->monitor);
}

void gml_keeper_stop(gml_keeper *keeper) {
    if (!keeper)
        return;
    signal_flag(keeper, &keeper->stopping, true);
    if (keeper->thread)
        gml_thread_join(keeper->thread);
    for (size_t i = 0; i < GML_COUNT(keeper->commands); i++)
        gml_commands_destroy(keeper->commands[i]);
    gml_monitor_destroy(keeper->monitor);
    free(keeper);
}

void gml_keeper_load(gml_keeper *keeper, double ns) {
    if (!keeper)
        return;
    gml_monitor_lock(keeper->monitor);
    keeper->load_until_ns = gml_os_now_ns() + ns;
    gml_monitor_unlock(keeper->monitor);
}

void gml_keeper_pause(gml_keeper *keeper) {
    if (!keeper)
        return;
    signal_flag(keeper, &keeper->paused, true);
    gml_monitor_lock(keeper->monitor);
    while (!keeper->drained && !keeper->stopping)
        gml_monitor_wait(keeper->monitor);
    gml_monitor_unlock(keeper->monitor);
}

void gml_keeper_resume(gml_keeper *keeper) {
    if (keeper)
        signal_flag(keeper, &keeper->paused, false);
}
