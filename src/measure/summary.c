/* Notes in the result how a case runs. */
#include "base/file.h"
#include "measure/trial.h"

#include <math.h>
#include <string.h>

static gml_check check_of(const gml_case *c) {
    gml_check loosest = GML_CHECK_NONE;
    for (size_t i = 0; i < c->resource_count; i++)
        if (c->resources[i].expect)
            loosest = GML_MAX(loosest, c->resources[i].tolerance > 0 ? GML_CHECK_TOLERANCE : GML_CHECK_EXACT);
    for (size_t i = 0; i < c->inspection_count; i++)
        loosest = GML_MAX(loosest, c->inspections[i].check);
    return loosest;
}

static const char *placements_of(const gml_case *c, gml_arena *arena) {
    const char *names = NULL;
    for (gml_placement placement = 0; placement < GML_PLACEMENT_COUNT; placement++) {
        bool used = false;
        for (size_t i = 0; i < c->resource_count; i++)
            used |= c->resources[i].placement == placement;
        const char *name = gml_placement_name(placement);
        if (used)
            names = names ? gml_arena_format(arena, "%s+%s", names, name) : name;
    }
    return names ? names : gml_placement_name(GML_DEVICE_LOCAL);
}

void gml_trial_summarise_case(const gml_trial *trial) {
    const gml_case *c = trial->c;
    gml_result *result = trial->result;
    bool has[GML_STEP_HOST + 1] = {false};
    for (size_t i = 0; i < c->step_count; i++)
        has[c->steps[i].kind] = true;
    result->host_timer =
        c->step_count ? !gml_trial_can_stamp(trial, gml_all_steps(trial)) : !trial->engine->trusts_stamps;
    if (!has[GML_STEP_DISPATCH] && c->step_count)
        result->executor = has[GML_STEP_TRANSFER] ? GML_BY_TRANSFER : GML_BY_CPU;
    result->check = check_of(c);
    result->memory = placements_of(c, &result->arena);
}

static uint32_t count_alike(const gml_launch *launch, const gml_launch *first, const gml_launch *end) {
    uint32_t count = 0;
    for (; first < end; first++)
        count += first->kernel == launch->kernel && memcmp(first->grid, launch->grid, sizeof launch->grid) == 0;
    return count;
}

void gml_trial_summarise_dispatches(const gml_trial *trial) {
    gml_result *result = trial->result;
    for (size_t step = 0; step < trial->c->step_count; step++) {
        const gml_launch *launch = &trial->launches[step];
        if (!launch->kernel || count_alike(launch, trial->launches, launch))
            continue;
        const gml_shader *shader = gml_kernel_shader(launch->kernel);
        gml_dispatch_record *record = GML_APPEND(&result->arena, result->dispatches, result->dispatch_count);
        *record = (gml_dispatch_record){
            gml_arena_format(&result->arena, "%s", gml_path_shown(trial->c->steps[step].dispatch.shader)),
            .count = count_alike(launch, launch, trial->launches + trial->c->step_count), .spirv_hash = shader->hash,
            .shared_bytes = shader->shared_bytes,
            .statistics = gml_params_copy(&result->arena, gml_kernel_statistics(launch->kernel))};
        memcpy(record->workgroup, shader->workgroup, sizeof record->workgroup);
        if (!launch->indirect.buffer)
            memcpy(record->grid, launch->grid, sizeof record->grid);
    }
}

void gml_trial_summarise_take(const gml_trial *trial) {
    const gml_case *c = trial->c;
    gml_result *result = trial->result;
    /* The device fetches its commands from host memory, which many short steps feel. */
    result->depends_on_host = c->step_count >= 8 && result->time.median < fmax(GML_MS, 20e3 * (double)c->step_count);
    for (size_t i = 0; i < c->step_count; i++)
        result->depends_on_host |= c->steps[i].kind == GML_STEP_HOST;
    for (size_t i = 0; i < c->resource_count; i++)
        result->depends_on_host |= c->resources[i].placement >= GML_HOST_COHERENT;
    result->take_medians_ns[result->take_count++] = result->time.median;
}
