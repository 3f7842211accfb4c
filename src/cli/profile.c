/* --profile: each case once, under a label that a profiler shows. */
#include "base/os.h"
#include "cli/session.h"

#include <stdlib.h>

static gml_status profile_case(gml_engine *engine, const gml_planned_experiment *planned,
                               const gml_planned_case *which) {
    char *name = gml_case_name(planned->experiment, which);
    gml_make_printable(name);
    gml_case *c = gml_engine_describe(engine, &which->point, which->describe);
    gml_result result = {0};
    gml_engine_profile(engine, c, name, &result);
    printf("%s: %s%s%s\n", name, gml_status_name(result.status), result.reason ? ": " : "",
           result.reason ? result.reason : "");
    gml_arena_free(&result.arena);
    gml_case_destroy(c);
    free(name);
    return result.status;
}

gml_exit gml_session_profile(const gml_session_desc *desc) {
    gml_error error;
    gml_engine *engine = gml_engine_create(&desc->engine, &error);
    if (!engine) {
        gml_log("error: %s", error.text);
        return GML_EXIT_NO_DEVICE;
    }
    size_t with_status[GML_FAILED + 1] = {0};
    for (size_t e = 0; e < desc->plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &desc->plan->experiments[e];
        for (size_t i = 0; i < planned->case_count && !gml_os_interrupted() && !gml_gpu_is_lost(desc->engine.gpu); i++)
            with_status[profile_case(engine, planned, &desc->plan->cases[planned->first_case + i])]++;
    }
    gml_engine_destroy(engine);
    if (gml_os_interrupted())
        return GML_EXIT_INTERRUPTED;
    return with_status[GML_OK] && !with_status[GML_FAILED] ? GML_EXIT_DONE : GML_EXIT_FAILED;
}
