#include "explain/trace.h"

#include "base/parallel.h"

static void note_steps_without_log(gml_trace *trace) {
    for (size_t i = 0; i < trace->c->step_count; i++) {
        const gml_step *step = &trace->c->steps[i];
        if (step->kind == GML_STEP_TRANSFER)
            gml_add_omission(trace, (gml_position){0}, "a copy or a fill by the device", false);
        else if (step->kind == GML_STEP_HOST)
            gml_add_omission(trace, (gml_position){0}, "a step on the host", false);
        else if (trace->run.why_not[i])
            gml_add_omission(trace, (gml_position){0}, trace->run.why_not[i], true);
    }
}

static void add_step(gml_trace *trace, gml_step_trace *step) {
    gml_explanation *explanation = trace->explanation;
    const gml_instrumented *copy = step->log->copy;
    explanation->workgroups += step->groups;
    explanation->sampled_workgroups += step->sampled_groups;
    explanation->cut |= step->cut;
    explanation->lanes_as_run |= copy->shader.uses_subgroups;
    for (size_t i = 0; i < copy->access_count; i++) {
        const char *stray = gml_logged_stray(&trace->run, step->log, i);
        if (stray)
            gml_add_finding(trace, GML_OUT_OF_RANGE, &copy->accesses[i], stray);
        if (copy->accesses[i].uncounted)
            gml_add_omission(trace, copy->accesses[i].position, copy->accesses[i].uncounted,
                             copy->accesses[i].space != GML_SPACE_SHARED);
    }
}

/* The two logs are independent, so each has a thread. */
static void read_log(void *context, size_t is_of_touches, size_t count) {
    gml_trace *trace = context;
    (void)count;
    if (is_of_touches && trace->explanation->has_traffic)
        gml_model_cache(trace);
    for (size_t i = 0; !is_of_touches && i < trace->step_count; i++)
        gml_count_costs(trace, &trace->steps[i]);
}

static void analyse(gml_trace *trace, const gml_rates *rates) {
    gml_explanation *explanation = trace->explanation;
    for (size_t i = 0; i < trace->step_count; i++)
        add_step(trace, &trace->steps[i]);
    gml_parallel_for(2, 1, read_log, trace);
    gml_collect_lines(trace);
    for (size_t i = 0; i < explanation->omission_count; i++)
        explanation->has_traffic &= !explanation->omissions[i].hides_traffic;
    if (explanation->has_traffic)
        gml_collect_records(trace);
    if (explanation->has_traffic && rates && trace->step_count)
        gml_predict(trace, rates);
    for (size_t i = 0; i < trace->step_count; i++)
        if (trace->steps[i].log->copy->shader.uses_subgroups)
            explanation->target.lanes = trace->steps[i].lanes;
}

gml_explanation *gml_explain(gml_arena *arena, const gml_bound *bound, const gml_explain_desc *desc, gml_error *error) {
    gml_explanation *explanation = gml_arena_allocate(arena, 1, sizeof *explanation);
    gml_trace trace = {.arena = arena, explanation, bound->c, .predicts = desc->rates != NULL};
    explanation->target = desc->target;
    gml_logged_open(&trace.run, bound, GML_TRACING_COPY);
    note_steps_without_log(&trace);
    const bool ok = !trace.run.log_count || gml_trace_record(&trace, error);
    explanation->has_run = ok && trace.run.log_count;
    explanation->has_traffic &= ok;
    if (ok)
        analyse(&trace, desc->rates);
    else if (error->unsupported)
        gml_add_omission(&trace, (gml_position){0},
                         gml_arena_format(&trace.scratch, "the whole case, since traced, %s", error->text), true);
    gml_logged_close(&trace.run);
    gml_arena_free(&trace.scratch);
    gml_arena_free(&trace.cache_scratch);
    return ok || error->unsupported ? explanation : NULL;
}

bool gml_count_useful_bytes(const gml_bound *bound, uint64_t *bytes, gml_error *error) {
    gml_arena arena = {0};
    const gml_explain_desc desc = {gml_target_of(bound->context->device, 0)};
    const gml_explanation *explanation = gml_explain(&arena, bound, &desc, error);
    const char *why = "its log is too long";
    for (size_t i = 0; explanation && i < explanation->omission_count; i++)
        why = explanation->omissions[i].hides_traffic ? explanation->omissions[i].what : why;
    const bool ok = explanation && (explanation->has_traffic || GML_UNSUPPORTED(error, "not counted: %s", why));
    *bytes = ok ? (uint64_t)explanation->useful_bytes : 0;
    gml_arena_free(&arena);
    return ok;
}
