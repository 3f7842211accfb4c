#include "run/facts.h"

#include "base/file.h"

#include <math.h>
#include <string.h>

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

void gml_note_case(gml_result *result, const gml_case *c) {
    result->executor = gml_case_executor(c);
    result->memory = placements_of(c, &result->arena);
    result->work = c->work;
    result->metrics = gml_params_copy(&result->arena, c->metrics);
}

static uint64_t hash_slot(uint64_t key, const gml_case *c, gml_slot slot) {
    const gml_resource_desc *resource = slot.id ? &c->resources[slot.id - 1] : NULL;
    const uint64_t facts[] = {slot.id, slot.offset, slot.bytes, resource && resource->data ? resource->data->key : 0,
                              resource && resource->extent[0] ? gml_image_key(resource) : 0};
    return GML_HASH(GML_HASH(key, facts), slot.use);
}

static uint64_t launch_key(const gml_bound *bound) {
    const gml_case *c = bound->c;
    uint64_t key = GML_HASH_START;
    for (size_t i = 0; i < c->step_count; i++) {
        const gml_step *step = &c->steps[i];
        const gml_launch *launch = &bound->launches[i];
        if (step->kind == GML_STEP_TRANSFER)
            key = hash_slot(GML_HASH(key, step->transfer.word), c, step->transfer.to);
        if (!launch->kernel)
            continue;
        const gml_shader *shader = gml_kernel_shader(launch->kernel);
        if (i == 0 || launch->kernel != launch[-1].kernel)
            key = gml_hash(GML_HASH(key, step->dispatch.subgroup_size), shader->words, 4 * shader->word_count);
        key = gml_hash(GML_HASH(key, launch->grid), step->dispatch.push.data, step->dispatch.push.size);
        for (size_t slot = 0; slot < GML_MAX_SLOTS; slot++)
            key = hash_slot(key, c, step->dispatch.slots[slot]);
        for (size_t element = 0; element < step->dispatch.element_count; element++)
            key = hash_slot(key, c, step->dispatch.elements[element]);
    }
    return key;
}

static uint32_t count_alike(const gml_launch *launch, const gml_launch *first, const gml_launch *end) {
    uint32_t count = 0;
    for (; first < end; first++)
        count += first->kernel == launch->kernel && memcmp(first->grid, launch->grid, sizeof launch->grid) == 0;
    return count;
}

static bool dispatches(const gml_case *c, const gml_open_choice *choice) {
    size_t step = 0;
    while (step < c->step_count && !gml_runs_choice(c, step, choice))
        step++;
    return step < c->step_count;
}

static void note_shapes(gml_result *result, const gml_case *c) {
    result->fallback = c->fallback ? gml_arena_format(&result->arena, "%s", c->fallback) : NULL;
    for (size_t i = 0; i < c->choice_count; i++) {
        const gml_open_choice *choice = &c->choices[i];
        if (dispatches(c, choice))
            *GML_APPEND(&result->arena, result->shapes, result->shape_count) =
                (gml_shape_record){choice->shader, choice->shapes[c->point->picks[i]], c->point->picks[i],
                                   choice->count, result->chosen_by[i]};
    }
}

void gml_note_dispatches(gml_result *result, const gml_bound *bound) {
    note_shapes(result, bound->c);
    result->launch_key = bound->c->user.output_count ? launch_key(bound) : 0;
    for (size_t step = 0; step < bound->c->step_count; step++) {
        const gml_launch *launch = &bound->launches[step];
        if (!launch->kernel || count_alike(launch, bound->launches, launch))
            continue;
        const gml_shader *shader = gml_kernel_shader(launch->kernel);
        gml_dispatch_record *record = GML_APPEND(&result->arena, result->dispatches, result->dispatch_count);
        *record = (gml_dispatch_record){
            gml_arena_format(&result->arena, "%s", gml_path_shown(bound->c->steps[step].dispatch.shader)),
            .count = count_alike(launch, launch, bound->launches + bound->c->step_count), .spirv_hash = shader->hash,
            .shared_bytes = shader->shared_bytes,
            .statistics = gml_params_copy(&result->arena, gml_kernel_statistics(launch->kernel))};
        memcpy(record->workgroup, shader->workgroup, sizeof record->workgroup);
        if (!launch->indirect.buffer)
            memcpy(record->grid, launch->grid, sizeof record->grid);
    }
}

static bool depends_on_host(const gml_case *c, double median_ns) {
    /* The device fetches its commands from host memory, which many short steps feel. */
    bool depends = c->step_count >= 8 && median_ns < fmax(GML_MS, 20e3 * (double)c->step_count);
    for (size_t i = 0; i < c->step_count; i++)
        depends |= c->steps[i].kind == GML_STEP_HOST;
    for (size_t i = 0; i < c->resource_count; i++)
        depends |= c->resources[i].placement >= GML_HOST_COHERENT;
    return depends;
}

/* Some things stay as they are for longer than a case's rounds last, and differ in the next run: the step that a GPU's
   clock is on, which is about 0.8% from the next, and what other programs take of the bus and of the CPU. */
static double least_half_width(const gml_result *result, const gml_case *c) {
    if (gml_case_executor(c) == GML_BY_CPU || c->device->type == GML_CPU)
        return 0.10;
    return result->depends_on_host ? 0.05 : 0.004;
}

void gml_note_time(gml_result *result, const gml_case *c) {
    result->depends_on_host = depends_on_host(c, result->samples.batches[0].median_ns);
    result->least_half_width = least_half_width(result, c);
    result->time = gml_typical_time(&result->samples, result->least_half_width);
}
