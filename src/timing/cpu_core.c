/* Keeps the measuring thread off the CPU core that serves the GPU's interrupts. Each submission raises one, and on
   that core it adds tens of microseconds to whatever the host does next, as steadily as if they were real work. */
#include "base/os.h"
#include "timing/batch.h"

enum { FIRST_CORE = 1, CORES_TRIED = 3, ROUND_TRIPS = 15 }; /* the system keeps core 0 busiest */

static bool time_round_trip(gml_timer *timer, double *median_ns, gml_error *error) {
    double ns[ROUND_TRIPS];
    gml_commands_begin(timer->desc.context->commands, 0);
    for (size_t i = 0; i < ROUND_TRIPS; i++) {
        double start = gml_os_now_ns();
        if (!gml_commands_run(timer->desc.context->commands, error))
            return false;
        ns[i] = gml_os_now_ns() - start;
    }
    *median_ns = gml_summarise(ns, ROUND_TRIPS).median;
    return true;
}

/* A later core must be clearly better, so that runs on one machine choose alike. */
static bool choose_core(gml_timer *timer, gml_error *error) {
    double best_ns = 0;
    for (unsigned core = FIRST_CORE; core < FIRST_CORE + CORES_TRIED; core++) {
        double ns = 0;
        gml_os_move_to_core(core);
        if (!time_round_trip(timer, &ns, error))
            return false;
        if (core == FIRST_CORE || ns < 0.8 * best_ns) {
            best_ns = ns;
            timer->cpu_core = core;
        }
    }
    return true;
}

bool gml_move_to_quiet_core(gml_timer *timer, gml_error *error) {
    if (!gml_gpu_is_polled(timer->desc.context->desc.gpu)) /* a thread that sleeps wakes wherever the system puts it */
        return true;
    if (!timer->cpu_core && !choose_core(timer, error))
        return false;
    gml_os_move_to_core(timer->cpu_core);
    return true;
}
