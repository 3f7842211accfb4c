/* Compiles the shader at the first value of each axis. What it lacks to compile is noted, and stood in for. */
#include "base/file.h"
#include "case/macros.h"
#include "manifest/axis.h"
#include "manifest/custom/custom.h"
#include "manifest/infer/inferring.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ATTEMPTS 64

static void add_first_values(gml_inferring *job, const char *key, gml_params *params) {
    GML_EACH (source, gml_json(job->draft.experiments->entry, key)) {
        const cJSON *values = cJSON_IsObject(source) ? gml_json(source, "values") : source;
        if (values)
            *GML_APPEND(job->arena, params->items, params->count) = (gml_param){
                source->string, gml_checked_value(source->string, cJSON_IsArray(values) ? values->child : values, 1)};
    }
}

static bool compile(gml_inferring *job, const gml_point *point, const gml_dispatch_desc *dispatch, gml_error *error) {
    const gml_device stand_in = {.max_workgroup_threads = 1024, .max_shared_bytes = 32 * GML_KIB};
    /* no buffer is likely to depend on the device */
    gml_shader_desc desc = gml_shader_locate(job->arena, point, dispatch->shader, dispatch->foreign);
    gml_text macros = gml_macro_lines(point, dispatch);
    size_t folders = 0;
    while (desc.include_dirs[folders])
        folders++;
    desc.include_dirs[folders] = job->desc->builtin_includes;
    desc.macros = macros.data;
    desc.device_macros =
        gml_arena_format(job->arena, "%s#define SUBGROUP_SIZE 32\n", gml_device_macros(job->arena, &stand_in));
    const bool ok = gml_shader_compile(job->arena, &desc, &job->shader, error);
    free(macros.data);
    return ok;
}

/* The name in UPPER_CASE that a compiler does not know, or NULL. glslang puts it first, and the others last. */
static const char *unknown_macro(gml_arena *arena, const char *message) {
    const char *phrase = strstr(message, "undeclared identifier");
    phrase = phrase ? phrase : strstr(message, "undefined identifier");
    const char *quote = phrase ? strchr(phrase, '\'') : NULL;
    for (const char *at = message; phrase && !quote && at < phrase; at++)
        quote = strncmp(at, ": '", 3) == 0 ? at + 2 : NULL;
    const char *name = quote ? gml_arena_format(arena, "%.*s", (int)strcspn(quote + 1, "'"), quote + 1) : "";
    return gml_is_identifier(name) && gml_is_macro_name(name) ? name : NULL;
}

/* With `withholds`, the shader gets an axis as a macro only once it has asked for it. */
static bool compile_with_stand_ins(gml_inferring *job, gml_dispatch_desc dispatch, bool withholds, gml_error *error) {
    gml_foreign_shader foreign = *dispatch.foreign;
    gml_point point = job->point;
    dispatch.foreign = &foreign;
    point.axes.count = withholds ? 0 : point.axes.count;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (compile(job, &point, &dispatch, error))
            return true;
        const char *name = unknown_macro(job->arena, error->text);
        const gml_value *given = name ? gml_point_find(&job->point, name) : NULL;
        if (name && !gml_params_find(dispatch.defines, name) && !gml_point_find(&point, name)) {
            gml_macro_add(job->arena, &dispatch.defines, (gml_param){name, given ? *given : (gml_value){.number = 4}});
            if (!given)
                gml_add_missing(job, GML_MISSING_MACRO, name, "the shader uses it, and does not define it");
        } else if (job->shader.lacks_workgroup && !foreign.workgroup[0]) {
            foreign.workgroup[0] = 64;
            gml_add_missing(job, GML_MISSING_WORKGROUP, "", "the shader declares no size");
        } else {
            break;
        }
    }
    return false;
}

static bool add_constants(gml_inferring *job) {
    bool any = false;
    for (size_t i = 0; i < job->point.axes.count; i++) {
        const char *name = gml_arena_format(job->arena, "%s", job->point.axes.items[i].name);
        if (!gml_shader_find_constant(&job->shader, &(gml_constant){.name = name}) ||
            gml_json(gml_json(job->experiment, "constants"), name))
            continue;
        cJSON_AddStringToObject(gml_json_object(job->experiment, "constants"), name, name);
        gml_assume(job, name, "sets the specialisation constant of that name");
        any = true;
    }
    return any;
}

/* Sets `again` if it has added constants, with which the shader must be compiled anew. */
static bool compile_case(gml_inferring *job, gml_case *c, bool *again) {
    gml_user_case user = {c, job->draft.experiments->variants->custom, job->point};
    if (user.variant->mistake || !user.variant->passes->dispatch)
        return GML_FAIL(job->error, "%s", user.variant->mistake ? user.variant->mistake : "passes need a manifest");
    const gml_dispatch_desc dispatch = gml_choose_shader(&user, user.variant->passes->dispatch);
    if (gml_user_stopped(&user))
        return GML_FAIL(job->error, "%s", c->problem.text);
    const size_t known = job->result->missing_count;
    bool ok = compile_with_stand_ins(job, dispatch, false, job->error);
    const size_t missing = job->result->missing_count;
    job->result->files = (gml_texts){0};
    gml_add_shader_paths(job->arena, &job->shader, GML_WITH_ABSENT_INCLUDES, &job->result->files);
    /* A macro breaks the declaration of a constant that has its name. */
    const bool compiles = ok || (job->point.axes.count && compile_with_stand_ins(job, dispatch, true, &(gml_error){0}));
    *again = compiles && add_constants(job);
    job->result->missing_count = *again ? known : missing;
    return ok;
}

bool gml_compile_first(gml_inferring *job) {
    bool ok = false;
    for (bool again = true; again;) {
        again = false;
        cJSON *root = cJSON_Duplicate(job->desc->manifest, true);
        cJSON *experiment = gml_json(root, "experiments")->child;
        if (!gml_json(experiment, "threads") && !gml_json(experiment, "groups"))
            cJSON_AddNumberToObject(experiment, "threads", 1);
        gml_manifest_free(&job->draft);
        if (!gml_manifest_adopt(&job->draft, root, job->desc->path, job->desc->schema_path, job->error))
            return false;
        job->point = (gml_point){job->draft.shader_dir, .manifest_dir = job->draft.folder};
        add_first_values(job, "axes", &job->point.axes);
        add_first_values(job, "tune", &job->point.axes);
        add_first_values(job, "defines", &job->point.defines);
        gml_case *c = gml_case_create(&job->point, NULL, (gml_compiler){0});
        ok = compile_case(job, c, &again);
        gml_case_destroy(c);
    }
    return ok;
}

void gml_describe_shader_alone(gml_case *c) {
    gml_user_case user = {c, c->point->custom, *c->point};
    gml_dispatch_desc dispatch = gml_choose_shader(&user, user.variant->passes->dispatch);
    dispatch.threads[0] = 1;
    gml_dispatch(c, &dispatch);
}
