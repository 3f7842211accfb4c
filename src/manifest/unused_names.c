#include "manifest/unused_names.h"

#include "manifest/custom/usage.h"
#include "manifest/space.h"

/* Of one variant. It bounds the compiling that the warnings add to a large sweep. */
#define MAX_CASES_DESCRIBED 64

typedef struct survey {
    const gml_unused_names_desc *desc;
    gml_arena arena;
    gml_usage usage;
    gml_texts shaders; /* of the variant in hand, that have been seen; names are kept by address */
    bool saw_all_shaders, saw_all_cases;
} survey;

static bool was_seen(const survey *job, const char *shader) {
    for (size_t i = 0; i < job->shaders.count; i++)
        if (job->shaders.items[i] == shader)
            return true;
    return false;
}

static bool all_were_seen(const survey *job, const gml_custom_pass *passes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (passes[i].dispatch ? !was_seen(job, passes[i].dispatch->shader)
                               : !all_were_seen(job, passes[i].passes, passes[i].pass_count))
            return false;
    return true;
}

static const gml_shader *compile_and_note(void *context, const gml_point *point, const gml_dispatch_desc *dispatch,
                                          gml_error *error) {
    survey *job = context;
    const gml_shader *shader = job->desc->compiler.compile(job->desc->compiler.context, point, dispatch, error);
    if (!shader)
        return NULL;
    gml_usage_note_shader(&job->usage, point, dispatch, shader);
    if (!was_seen(job, dispatch->shader))
        *GML_APPEND(&job->arena, job->shaders.items, job->shaders.count) = dispatch->shader;
    return shader;
}

static bool is_id(const gml_given_name *given) {
    return given->kind == GML_NAME_CONSTANT && !gml_constant_named(given->name).name;
}

static bool has_unused(const gml_usage *usage, bool only_ids) {
    for (size_t i = 0; i < usage->count; i++)
        if (!usage->names[i].used && (!only_ids || is_id(&usage->names[i])))
            return true;
    return false;
}

/* One case shows a shader's whole text, but only the ids that its macros leave in. */
static void survey_variant(survey *job, const gml_custom_variant *variant, const gml_planned_case *cases,
                           size_t count) {
    size_t described = 0;
    job->shaders.count = 0;
    for (size_t i = 0; i < count && has_unused(&job->usage, false); i++) {
        if (cases[i].point.custom != variant)
            continue;
        gml_usage_note_layouts(&job->usage, &cases[i].point);
        if (all_were_seen(job, variant->passes, variant->pass_count) &&
            !(job->usage.has_conditionals && has_unused(&job->usage, true)))
            continue;
        if (described++ >= MAX_CASES_DESCRIBED) {
            job->saw_all_cases = false;
            continue;
        }
        gml_case *c = gml_case_create(&cases[i].point, job->desc->device, (gml_compiler){compile_and_note, job});
        gml_describe_custom(c);
        gml_case_destroy(c);
    }
    job->saw_all_shaders &= !variant->mistake && all_were_seen(job, variant->passes, variant->pass_count);
}

/* A tuned case shows only its first configuration. */
static void add_tuned_words(survey *job, const gml_search_space *space) {
    for (size_t i = 0; space && i < space->axis_count; i++)
        for (size_t j = 0; j < space->axes[i].count; j++)
            gml_usage_add_words(&job->usage,
                                &(gml_point){.axes = {&(gml_param){space->axes[i].name, space->axes[i].values[j]}, 1}});
}

static void survey_cases(survey *job, const gml_planned_case *cases, size_t count) {
    const gml_experiment *experiment = job->desc->planned->experiment;
    job->saw_all_shaders = true;
    for (size_t i = 0; i < count; i++)
        add_tuned_words(job, cases[i].space);
    job->saw_all_cases = true;
    for (size_t i = 0; i < experiment->variant_count; i++)
        survey_variant(job, experiment->variants[i].custom, cases, count);
    job->saw_all_cases &= !(experiment->is_tuned && job->usage.has_conditionals);
}

/* With the variants and the values that options, or the device, left out. */
static void survey_whole_experiment(survey *job) {
    gml_manifest alone = *job->desc->manifest;
    alone.experiments += job->desc->planned->experiment - alone.experiments;
    alone.count = 1;
    const gml_request request = {.experiments = {(const char *[]){"*"}, 1}, .full = true};
    gml_plan plan;
    gml_error error;
    const survey before = *job;
    if (gml_plan_build(&plan, &alone, &request, (gml_plan_limits){gml_device_comfortable_size(job->desc->device)},
                       &error)) {
        for (size_t i = 0; i < plan.case_count; i++)
            gml_usage_add_words(&job->usage, &plan.cases[i].point);
        survey_cases(job, plan.cases, plan.case_count);
        job->saw_all_shaders |= before.saw_all_shaders;
        job->saw_all_cases &= before.saw_all_cases;
    }
    gml_arena_free(&plan.arena);
}

static void start_usage(survey *job, const gml_planned_case *cases, size_t count) {
    const gml_experiment *experiment = job->desc->planned->experiment;
    job->usage.arena = &job->arena;
    for (size_t v = 0; v < experiment->variant_count; v++) {
        bool is_planned = false;
        for (size_t i = 0; i < count; i++)
            if (cases[i].point.custom == experiment->variants[v].custom) {
                gml_usage_add_point(&job->usage, &cases[i].point);
                is_planned = true;
            }
        if (is_planned)
            gml_usage_add_variant(&job->usage, experiment->variants[v].custom);
    }
    gml_usage_note_expression(&job->usage, experiment->where);
    for (size_t i = 0; i < experiment->variant_count; i++) {
        gml_usage_note_expression(&job->usage, experiment->variants[i].where);
        gml_usage_note_expression(&job->usage, experiment->variants[i].slow);
    }
    for (size_t i = 0; i < experiment->expression_count; i++)
        gml_usage_note_expression(&job->usage, experiment->expressions[i]);
}

static const char *warning(gml_arena *arena, const char *id, const gml_given_name *given) {
    static const char *const words[][2] = {[GML_NAME_AXIS] = {"the axis", "no shader and no expression uses it"},
                                           [GML_NAME_MACRO] = {"the macro", "no shader and no expression uses it"},
                                           [GML_NAME_CONSTANT] = {"the constant", "no shader declares it"},
                                           [GML_NAME_PUSH] = {"the push value", "no shader uses it"},
                                           [GML_NAME_UNIFORM] = {"the uniform value", "no shader uses it"}};
    bool is_lower_case_axis = given->kind == GML_NAME_AXIS && !gml_is_macro_name(given->name);
    return gml_arena_format(arena, "%s: %s '%s' has no effect: %s%s%s", id, words[given->kind][0], given->name,
                            words[given->kind][1], is_lower_case_axis ? " (only an UPPER_CASE axis is a macro)" : "",
                            gml_nearest_hint(&given->nearest).text);
}

static void warn_of_hidden_macros(gml_arena *arena, const gml_experiment *experiment, gml_texts *warnings) {
    for (size_t i = 0; i < experiment->variant_count; i++) {
        const gml_variant *variant = &experiment->variants[i];
        const cJSON *defines = gml_json(variant->entry, "defines");
        GML_EACH (define, defines)
            if (gml_json(gml_json(experiment->entry, "axes"), define->string))
                *GML_APPEND(arena, warnings->items, warnings->count) = gml_arena_format(
                    arena,
                    "%s: the macro '%s' of the variant '%s' has no effect: the axis of that name replaces it; "
                    "give it under the variant's 'axes'",
                    experiment->id, define->string, variant->name);
    }
}

gml_texts gml_unused_names(gml_arena *arena, const gml_unused_names_desc *desc) {
    const gml_planned_experiment *planned = desc->planned;
    gml_texts warnings = {0};
    for (size_t i = 0; i < planned->experiment->variant_count; i++)
        if (!planned->experiment->variants[i].custom || !planned->case_count) /* a built-in workload reads any name */
            return warnings;
    warn_of_hidden_macros(arena, planned->experiment, &warnings);
    survey job = {desc};
    start_usage(&job, &desc->plan->cases[planned->first_case], planned->case_count);
    survey_cases(&job, &desc->plan->cases[planned->first_case], planned->case_count);
    if (has_unused(&job.usage, false))
        survey_whole_experiment(&job);
    for (size_t i = 0; i < job.usage.count && job.saw_all_shaders; i++)
        if (!job.usage.names[i].used && (job.saw_all_cases || !is_id(&job.usage.names[i])))
            *GML_APPEND(arena, warnings.items, warnings.count) =
                warning(arena, planned->experiment->id, &job.usage.names[i]);
    gml_arena_free(&job.arena);
    return warnings;
}
