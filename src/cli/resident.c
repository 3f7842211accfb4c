#include "cli/resident.h"

#include <stdlib.h>

/* Long enough for a loop or a test suite to find the clock still up. */
#define IDLE_NS (1500 * GML_MS)

gml_resident *gml_resident_create(gml_seams seams) {
    gml_resident *resident = gml_allocate(1, sizeof *resident);
    *resident = (gml_resident){seams, .monitor = gml_monitor_create(), .idle_ns = IDLE_NS};
    return resident;
}

static void rest_unless_wanted(void *context) {
    gml_resident *resident = context;
    const double end_ns = gml_os_now_ns() + resident->idle_ns;
    gml_monitor_lock(resident->monitor);
    for (double left = resident->idle_ns; !resident->is_wanted && left > 0; left = end_ns - gml_os_now_ns())
        gml_monitor_wait_at_most(resident->monitor, left);
    if (!resident->is_wanted)
        gml_runner_rest(resident->runner);
    gml_monitor_unlock(resident->monitor);
}

void gml_resident_idle(gml_resident *resident) {
    if (!resident->runner || resident->idle_timer)
        return;
    resident->is_wanted = false;
    resident->idle_timer = gml_thread_start(rest_unless_wanted, resident);
    if (!resident->idle_timer)
        gml_runner_rest(resident->runner);
}

static void stop_idle_timer(gml_resident *resident) {
    if (!resident->idle_timer)
        return;
    gml_monitor_lock(resident->monitor);
    resident->is_wanted = true;
    gml_monitor_wake_all(resident->monitor);
    gml_monitor_unlock(resident->monitor);
    gml_thread_join(resident->idle_timer);
    resident->idle_timer = NULL;
}

static void close_runner(gml_resident *resident) {
    stop_idle_timer(resident);
    gml_runner_destroy(resident->runner);
    resident->runner = NULL;
}

bool gml_resident_destroy(gml_resident *resident, gml_error *error) {
    close_runner(resident);
    bool ok = !resident->vulkan || !gml_vulkan_take_validation_error(resident->vulkan, error);
    gml_vulkan_destroy(resident->vulkan);
    gml_shader_compiler_stop_early(resident->compiler_setup);
    gml_monitor_destroy(resident->monitor);
    gml_arena_free(&resident->arena);
    free(resident);
    return ok;
}

void gml_resident_start_compiler(gml_resident *resident) {
    if (!resident->compiler_setup)
        resident->compiler_setup = gml_shader_compiler_start_early();
}

gml_vulkan *gml_resident_vulkan(gml_resident *resident, const gml_vulkan_desc *desc, gml_error *error) {
    const gml_vulkan_desc *open = &resident->vulkan_desc;
    if (resident->vulkan && open->validation == desc->validation && open->labels == desc->labels &&
        open->interrupted == desc->interrupted)
        return resident->vulkan;
    close_runner(resident);
    gml_vulkan_destroy(resident->vulkan);
    resident->vulkan_desc = *desc;
    return resident->vulkan = gml_vulkan_create(desc, error);
}

gml_runner *gml_resident_runner(gml_resident *resident, const gml_runner_desc *desc, gml_error *error) {
    stop_idle_timer(resident);
    if (!resident->builtin_shader_dir)
        resident->builtin_shader_dir = gml_arena_format(&resident->arena, "%s", desc->builtin_shader_dir);
    gml_runner_desc lasting = *desc;
    lasting.builtin_shader_dir = resident->builtin_shader_dir;
    if (resident->runner && gml_runner_begin_run(resident->runner, &lasting))
        return resident->runner;
    close_runner(resident);
    return resident->runner = gml_runner_create(&lasting, error);
}
