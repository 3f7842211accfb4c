/* The files that a plan reads, which no destination may replace. */
#include "base/file.h"
#include "manifest/custom/variant.h"
#include "manifest/space.h"
#include "shader/shader.h"

#include <string.h>

#define MOST_FILES 1000000

typedef struct listing {
    gml_arena *arena;
    gml_scope scope;
    gml_input_kinds kinds;
    gml_texts files;
    const gml_search_space *space; /* of the case in hand, or NULL */
} listing;

static void add_file(listing *job, const char *name) {
    if (name)
        *GML_APPEND(job->arena, job->files.items, job->files.count) =
            gml_path_join(job->arena, job->scope.point->manifest_dir, name);
}

static bool mentions(const gml_template *text, const char *name) {
    for (size_t i = 0; i < text->count; i++)
        for (size_t j = 0; text->parts[i].inside && j < text->parts[i].inside->name_count; j++)
            if (strcmp(text->parts[i].inside->names[j], name) == 0)
                return true;
    return false;
}

/* A name that cannot be worked out fails its case, which then reads nothing. */
static void add_each_name(listing *job, const gml_template *name, size_t tuned) {
    gml_error error;
    if (!job->space || tuned == job->space->axis_count) {
        add_file(job, gml_template_fill(job->arena, name, job->scope, &error));
        return;
    }
    const gml_axis *axis = &job->space->axes[tuned];
    const gml_params axes = job->scope.point->axes;
    const size_t count = mentions(name, axis->name) ? axis->count : 1;
    for (size_t i = 0; i < count && job->files.count < MOST_FILES; i++) {
        axes.items[axes.count - job->space->axis_count + tuned].value = axis->values[i];
        add_each_name(job, name, tuned + 1);
    }
}

static void add_named_file(listing *job, const gml_template *name, bool is_first_case) {
    if (name && (is_first_case || name->count > 1))
        add_each_name(job, name, 0);
}

void gml_add_shader_paths(gml_arena *arena, const gml_shader *shader, gml_input_kinds kinds, gml_texts *paths) {
    for (size_t i = 0; i < shader->lookup_count; i++)
        *GML_APPEND(arena, paths->items, paths->count) = shader->lookups[i].path;
    for (size_t i = 0; kinds == GML_WITH_ABSENT_INCLUDES && i < shader->absent_count; i++)
        *GML_APPEND(arena, paths->items, paths->count) = shader->absent[i];
}

static void add_shader(listing *job, const gml_custom_dispatch *dispatch) {
    const gml_shader_desc desc = gml_shader_locate(job->arena, job->scope.point, dispatch->shader, &dispatch->foreign);
    const gml_shader shader = gml_shader_find_files(job->arena, &desc);
    gml_add_shader_paths(job->arena, &shader, job->kinds, &job->files);
}

static void add_passes(listing *job, const gml_custom_pass *passes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_file(job, passes[i].dispatch ? passes[i].dispatch->foreign.preamble : NULL);
        if (job->kinds != GML_WITHOUT_SHADERS && passes[i].dispatch && passes[i].dispatch->shader)
            add_shader(job, passes[i].dispatch);
        add_passes(job, passes[i].passes, passes[i].pass_count);
    }
}

static void add_case(listing *job, const gml_custom_variant *variant, bool is_first_case) {
    if (is_first_case)
        add_passes(job, variant->passes, variant->pass_count);
    for (size_t i = 0; i < variant->buffer_count; i++)
        for (size_t f = 0; f < variant->buffers[i].field_count; f++) {
            add_named_file(job, variant->buffers[i].fields[f].init.file, is_first_case);
            add_named_file(job, variant->buffers[i].fields[f].expect, is_first_case);
        }
}

static void add_variant(listing *job, const gml_custom_variant *variant, const gml_planned_case *cases, size_t count) {
    bool is_first_case = true;
    for (size_t i = 0; variant && i < count; i++)
        if (cases[i].point.custom == variant) {
            gml_point point = cases[i].point;
            if (cases[i].space) /* its tuned values are changed in place */
                point.axes = gml_params_copy(job->arena, point.axes);
            job->space = cases[i].space;
            job->scope.point = &point;
            add_case(job, variant, is_first_case);
            is_first_case = false;
            job->scope.point = NULL;
        }
}

gml_texts gml_plan_input_files(gml_arena *arena, const gml_plan *plan, const gml_manifest *manifest,
                               const gml_device *device, gml_input_kinds kinds) {
    listing job = {arena, {.device = device}, kinds};
    *GML_APPEND(arena, job.files.items, job.files.count) = manifest->path;
    for (size_t e = 0; e < plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &plan->experiments[e];
        for (size_t v = 0; planned->case_count && v < planned->experiment->variant_count; v++)
            add_variant(&job, planned->experiment->variants[v].custom, &plan->cases[planned->first_case],
                        planned->case_count);
    }
    gml_names_sort(job.files.items, job.files.count);
    gml_texts once = {job.files.items, 1};
    for (size_t i = 1; i < job.files.count; i++)
        if (strcmp(job.files.items[i], once.items[once.count - 1]) != 0)
            once.items[once.count++] = job.files.items[i];
    return once;
}
