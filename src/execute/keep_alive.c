#include "execute/keep_alive.h"

#include "base/os.h"

#include <stdlib.h>

struct gml_keep_alive {
    gml_commands *commands[4]; /* two idle, two of load: one runs while the other waits, so there is no gap */
    gml_thread *thread;
    gml_monitor *monitor; /* of what follows */
    double load_until_ns;
    bool paused, drained, stopping;
    bool is_suspended; /* only the caller's thread uses it */
};

static void drain(gml_keep_alive *keep_alive) {
    gml_error ignored;
    for (size_t i = 0; i < GML_COUNT(keep_alive->commands); i++)
        gml_commands_sleep_on(keep_alive->commands[i], &ignored);
}

/* A failure ends the thread quietly: the measuring thread meets it too, or the canary shows the fallen clock. */
static void keep_busy(void *context) {
    gml_keep_alive *keep_alive = context;
    gml_error ignored;
    bool working = true;
    gml_monitor_lock(keep_alive->monitor);
    for (unsigned turn = 0; working && !keep_alive->stopping; turn++) {
        bool loading = gml_os_now_ns() < keep_alive->load_until_ns;
        keep_alive->drained = keep_alive->paused && !loading;
        if (keep_alive->drained) {
            drain(keep_alive);
            gml_monitor_wake_all(keep_alive->monitor);
            gml_monitor_wait(keep_alive->monitor);
            continue;
        }
        gml_monitor_unlock(keep_alive->monitor);
        gml_commands *commands = keep_alive->commands[(loading ? 2 : 0) + turn % 2];
        gml_commands *previous = keep_alive->commands[(loading ? 2 : 0) + 1 - turn % 2];
        working = gml_commands_sleep_on(commands, &ignored) && gml_commands_submit(commands, &ignored) &&
                  gml_commands_sleep_on(previous, &ignored);
        gml_monitor_lock(keep_alive->monitor);
    }
    drain(keep_alive);
    keep_alive->stopping = true;
    gml_monitor_wake_all(keep_alive->monitor);
    gml_monitor_unlock(keep_alive->monitor);
}

gml_keep_alive *gml_keep_alive_start(gml_gpu *gpu, const gml_launch *idle, const gml_launch *load, gml_error *error) {
    gml_keep_alive *keep_alive = gml_allocate(1, sizeof *keep_alive);
    keep_alive->monitor = gml_monitor_create();
    for (size_t i = 0; i < GML_COUNT(keep_alive->commands); i++) {
        keep_alive->commands[i] = gml_commands_create(gpu, GML_QUEUE_MAIN, error);
        if (!keep_alive->commands[i]) {
            gml_keep_alive_stop(keep_alive);
            return NULL;
        }
        gml_commands_begin(keep_alive->commands[i], 0);
        gml_record_launch(keep_alive->commands[i], i < 2 ? idle : load);
    }
    keep_alive->thread = gml_thread_start(keep_busy, keep_alive);
    if (keep_alive->thread)
        return keep_alive;
    gml_error_set(error, false, "cannot start the thread that keeps the clock up");
    gml_keep_alive_stop(keep_alive);
    return NULL;
}

static void signal_flag(gml_keep_alive *keep_alive, bool *flag, bool value) {
    gml_monitor_lock(keep_alive->monitor);
    *flag = value;
    keep_alive->drained = false;
    gml_monitor_wake_all(keep_alive->monitor);
    gml_monitor_unlock(keep_alive->monitor);
}

void gml_keep_alive_stop(gml_keep_alive *keep_alive) {
    if (!keep_alive)
        return;
    signal_flag(keep_alive, &keep_alive->stopping, true);
    if (keep_alive->thread)
        gml_thread_join(keep_alive->thread);
    for (size_t i = 0; i < GML_COUNT(keep_alive->commands); i++)
        gml_commands_destroy(keep_alive->commands[i]);
    gml_monitor_destroy(keep_alive->monitor);
    free(keep_alive);
}

void gml_keep_alive_load(gml_keep_alive *keep_alive, double ns) {
    if (!keep_alive)
        return;
    gml_monitor_lock(keep_alive->monitor);
    keep_alive->load_until_ns = gml_os_now_ns() + ns;
    gml_monitor_unlock(keep_alive->monitor);
}

/* Only the caller's thread writes the time, and `paused`. */
bool gml_keep_alive_is_loading(const gml_keep_alive *keep_alive) {
    return keep_alive && gml_os_now_ns() < keep_alive->load_until_ns;
}

void gml_keep_alive_pause(gml_keep_alive *keep_alive) {
    if (!keep_alive)
        return;
    if (!keep_alive->paused || gml_keep_alive_is_loading(keep_alive))
        signal_flag(keep_alive, &keep_alive->paused, true);
    gml_monitor_lock(keep_alive->monitor);
    while (!keep_alive->drained && !keep_alive->stopping)
        gml_monitor_wait(keep_alive->monitor);
    gml_monitor_unlock(keep_alive->monitor);
}

void gml_keep_alive_resume(gml_keep_alive *keep_alive) {
    if (keep_alive && keep_alive->paused && !keep_alive->is_suspended)
        signal_flag(keep_alive, &keep_alive->paused, false);
}

void gml_keep_alive_suspend(gml_keep_alive *keep_alive, bool suspended) {
    if (!keep_alive || (suspended && gml_keep_alive_is_loading(keep_alive)))
        return;
    keep_alive->is_suspended = suspended;
    (suspended ? gml_keep_alive_pause : gml_keep_alive_resume)(keep_alive);
}
