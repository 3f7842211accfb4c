/* Replays the strategies through a recorded exhaustive run, which bench/tuning/measure.py makes.

   usage: replay_search MANIFEST RECORDING [SEEDS]

   For each part of the recording's time, it prints how many seeds came within 3% of the best. */
#include "build_info.h"
#include "manifest/json_file.h"
#include "run/tuning.h"
#include "timing/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NEAR 1.03

typedef struct recording {
    const cJSON *root;
    double *ns; /* by configuration; 0 for one that the device could not run */
    double best_ns;
    double cost_s; /* of trying one: mostly compiling, which the run does not time one by one */
} recording;

typedef struct replay {
    const recording *recorded;
    double left_s, best_ns;
    size_t tried;
} replay;

/* Its two lists go in step. */
static bool read_recording(gml_arena *arena, const gml_search_space *space, recording *recorded, gml_error *error) {
    const cJSON *configurations = gml_json(recorded->root, "configurations");
    const cJSON *ns = cJSON_GetArrayItem(gml_json(recorded->root, "median_ns"), 0);
    if (gml_json_number(recorded->root, "space_size") != (double)space->size)
        return GML_FAIL(error, "the recording is of another space");
    recorded->ns = gml_arena_allocate(arena, space->size, sizeof(double));
    recorded->cost_s = (gml_json_number(recorded->root, "elapsed_s") - gml_json_number(recorded->root, "fixed_s")) /
                       cJSON_GetArraySize(configurations);
    recorded->best_ns = INFINITY;
    GML_EACH (each, configurations) {
        if (!ns || !(each->valuedouble >= 0 && each->valuedouble < (double)space->size))
            return GML_FAIL(error, "the recording is damaged");
        recorded->ns[each->valueint] = ns->valuedouble;
        recorded->best_ns = fmin(recorded->best_ns, ns->valuedouble);
        ns = ns->next;
    }
    return true;
}

static bool look_up(void *context, gml_trial *trial) {
    replay *job = context;
    if (!trial)
        return false;
    const double ns = job->recorded->ns[trial->configuration];
    trial->ns = ns > 0 ? ns : INFINITY;
    job->best_ns = fmin(job->best_ns, trial->ns);
    job->left_s -= job->recorded->cost_s;
    job->tried++;
    return job->left_s > 0;
}

static void print_row(gml_space_view *view, const recording *recorded, bool is_guided, unsigned part, uint32_t seeds) {
    double *ratios = gml_allocate(seeds, sizeof *ratios);
    unsigned near = 0;
    size_t tried = 0;
    for (uint32_t seed = 1; seed <= seeds; seed++) {
        replay job = {recorded,
                      gml_json_number(recorded->root, "elapsed_s") / part - gml_json_number(recorded->root, "fixed_s"),
                      INFINITY};
        gml_search search;
        gml_search_start(&search, &(gml_search_desc){view, seed, .listing_effort = UINT64_MAX});
        gml_search_run(&search, is_guided ? gml_guided_strategy : gml_random_strategy,
                       &(gml_search_calls){NULL, look_up, &job,
                                           gml_guided_lead((unsigned)gml_json_number(recorded->root, "threads") - 1)});
        gml_search_free(&search);
        ratios[seed - 1] = job.best_ns / recorded->best_ns;
        near += ratios[seed - 1] <= NEAR;
        tried += job.tried;
    }
    printf("| 1/%u | %s | %zu | %u of %u | %.3f |\n", part, is_guided ? "guided" : "random", tried / seeds, near, seeds,
           gml_summarise(ratios, seeds).median);
    free(ratios);
}

static bool replay_all(gml_plan *plan, recording *recorded, uint32_t seeds, gml_error *error) {
    const gml_planned_case *tuned = &plan->cases[plan->case_count - 1];
    if (!tuned->space)
        return GML_FAIL(error, "the manifest's last variant is not tuned");
    const gml_device device = {.max_workgroup_threads =
                                   (uint32_t)gml_json_number(recorded->root, "max_workgroup_threads"),
                               .max_shared_bytes = (uint32_t)gml_json_number(recorded->root, "max_shared_bytes")};
    gml_space_view *view = gml_space_view_create(&plan->arena, tuned, &device);
    if (!read_recording(&plan->arena, tuned->space, recorded, error))
        return false;
    printf("| part of the time | strategy | tried | within 3%% | median time over the best |\n|---|---|--:|--:|--:|\n");
    for (unsigned part = 10; part <= 20; part += 10)
        for (int is_guided = 1; is_guided >= 0; is_guided--)
            print_row(view, recorded, is_guided, part, seeds);
    return true;
}

int main(int argc, char **argv) {
    double seeds = 10;
    if (argc < 3 || (argc > 3 && !(gml_parse_number(argv[3], &seeds) && seeds >= 1 && seeds <= 1e6))) {
        gml_log("usage: replay_search MANIFEST RECORDING [SEEDS]");
        return 2;
    }
    gml_error error;
    gml_manifest manifest;
    gml_plan plan = {0};
    const gml_request request = {.experiments = {(const char *[]){"all"}, 1}};
    cJSON *root = NULL;
    const bool ok = gml_manifest_load(&manifest, argv[1], GML_SOURCE_DIR "/config/manifest.schema.json", &error) &&
                    gml_plan_build(&plan, &manifest, &request, (gml_plan_limits){UINT64_MAX}, &error) &&
                    (plan.case_count || GML_FAIL(&error, "the manifest has no case")) &&
                    (root = gml_json_read(argv[2], &error)) &&
                    replay_all(&plan, &(recording){root}, (uint32_t)seeds, &error);
    if (!ok)
        gml_log("error: %s", error.text);
    cJSON_Delete(root);
    gml_arena_free(&plan.arena);
    gml_manifest_free(&manifest);
    return !ok;
}
