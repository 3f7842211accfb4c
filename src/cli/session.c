#include "cli/session.h"

#include "base/file.h"
#include "base/os.h"
#include "measure/takes.h"
#include "output/progress.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct session {
    const gml_session_desc *desc;
    gml_engine *engine;
    gml_run run;
    gml_progress progress;
    bool *postponed; /* by case: it uses a queue that is closed at first */
    bool reopened;
    bool output_failed;
} session;

static gml_case *describe(const session *s, size_t index) {
    const gml_planned_case *planned = &s->run.plan->cases[index];
    return gml_engine_describe(s->engine, &planned->point, planned->describe);
}

static bool note_postponed(session *s) {
    bool any = false;
    for (size_t i = 0; i < s->run.plan->case_count; i++) {
        gml_case *c = describe(s, i);
        for (size_t step = 0; step < c->step_count; step++)
            s->postponed[i] |= gml_gpu_left_queue_closed(s->desc->engine.gpu, c->steps[step].order.queue);
        any |= s->postponed[i];
        gml_case_destroy(c);
    }
    return any;
}

static bool is_due(const session *s, size_t index) { return s->postponed[index] == s->reopened; }

static void foresee(const session *s, const gml_planned_experiment *planned) {
    for (size_t i = 0; i < planned->case_count; i++) {
        gml_case *c = describe(s, planned->first_case + i);
        if (is_due(s, planned->first_case + i))
            gml_engine_foresee(s->engine, c);
        gml_case_destroy(c);
    }
}

static void note_company(session *s) {
    if (s->run.shared_device || !gml_engine_had_company(s->engine))
        return;
    s->run.shared_device = true;
    gml_progress_clear(&s->progress);
    gml_log("warning: " GML_SHARED_DEVICE_NOTE);
}

/* Raising the clock takes a while, in which the host can compile and verify. */
static void use_the_wait(session *s) {
    foresee(s, &s->run.plan->experiments[0]);
    note_company(s);
    gml_engine_rehearse_ceilings(s->engine);
    bool waiting = true;
    for (size_t i = 0; waiting && i < s->run.plan->case_count; i++) {
        gml_case *c = describe(s, i);
        waiting = !is_due(s, i) || gml_engine_rehearse(s->engine, c);
        gml_case_destroy(c);
    }
}

static bool can_go_on(const session *s) { return !gml_os_interrupted() && !gml_gpu_is_lost(s->desc->engine.gpu); }

static void log_case(session *s, const gml_planned_experiment *planned, size_t index, const char *remark) {
    char *name = gml_case_name(planned->experiment, &s->run.plan->cases[index]);
    gml_progress_clear(&s->progress);
    gml_log("[%zu/%zu] %s%s%s%s", GML_MIN(s->progress.done + 1, s->progress.total), s->progress.total,
            s->progress.prefix, name, *remark ? ": " : "", remark);
    free(name);
}

static gml_result take(session *s, const gml_planned_experiment *planned, size_t index, double rival_ns) {
    gml_progress_draw(&s->progress, planned->experiment->id);
    if (s->desc->engine.verbose)
        log_case(s, planned, index, "");
    gml_case *c = describe(s, index);
    gml_result result = {0};
    gml_engine_measure(s->engine, c, rival_ns, &result);
    note_company(s);
    gml_case_destroy(c);
    if (result.status == GML_FAILED)
        log_case(s, planned, index, result.reason);
    return result;
}

static void measure(session *s, const gml_planned_experiment *planned, size_t index) {
    gml_result result = take(s, planned, index, 0);
    gml_result *kept = &s->run.results[index];
    if (result.status == GML_NOT_RUN) { /* an interrupted retake must not lose the first take */
        gml_arena_free(&result.arena);
        return;
    }
    result.elapsed_ns += kept->elapsed_ns;
    gml_arena_free(&kept->arena);
    *kept = result;
}

/* Retakes whatever was measured before the clock showed that it can run faster, and counts it. Without `retake`, or
   after an interrupt, that is flagged instead. */
static size_t revisit_outrun(session *s, bool retake) {
    gml_run *run = &s->run;
    gml_error error;
    size_t count = !s->reopened && !run->ceilings.clock_unsteady && gml_engine_outran(s->engine, run->ceilings.clocks);
    if (count && !(retake && can_go_on(s) && gml_engine_calibrate(s->engine, &run->ceilings, &error)))
        run->ceilings.clock_unsteady = true;
    for (size_t e = 0; e < run->plan->experiment_count; e++) {
        const gml_planned_experiment *planned = &run->plan->experiments[e];
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++) {
            if (!is_due(s, i) || run->results[i].clock_unsteady ||
                !gml_engine_outran(s->engine, run->results[i].clocks))
                continue;
            count++;
            run->results[i].clock_unsteady = true;
            if (retake && can_go_on(s))
                measure(s, planned, i);
        }
    }
    return count;
}

static void retake_outrun(session *s) {
    for (int round = 0; revisit_outrun(s, round < GML_GUARD_RETAKES) > 0; round++) {
    }
}

static bool prints_json(const session *s) { return s->desc->output && strcmp(s->desc->output, "-") == 0; }

static void save(session *s, bool last) {
    const char *output = s->desc->output;
    if (!output || (!last && (prints_json(s) || gml_os_path_kind(output) == GML_PATH_STREAM)))
        return;
    s->run.elapsed_s = (gml_os_now_ns() - s->desc->start_ns) / 1e9;
    char *json = gml_run_to_json(&s->run);
    gml_error error = {.text = "out of host memory"};
    s->output_failed = !json || (prints_json(s) ? puts(json) < 0 : !gml_write_text(output, json, &error));
    if (s->output_failed && !prints_json(s)) {
        gml_progress_clear(&s->progress);
        gml_log("error: %s", error.text);
    }
    free(json);
}

static bool wants_another_take(const session *s, size_t index, double rounds_ns) {
    return s->desc->engine.guard_clock && !s->desc->engine.sampling.iterations && is_due(s, index) &&
           gml_wants_another_take(&s->run.results[index], rounds_ns);
}

static size_t count_wanting_another_take(const session *s) {
    size_t count = 0;
    for (size_t i = 0; i < s->run.plan->case_count; i++)
        count += wants_another_take(s, i, 0);
    return count;
}

/* A round goes over the whole run, so that the takes of a case lie as far apart in time as they can. */
static void take_another_round(session *s, double rounds_start_ns) {
    const gml_plan *plan = s->run.plan;
    for (const gml_planned_experiment *planned = plan->experiments;
         planned < plan->experiments + plan->experiment_count; planned++)
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count; i++)
            if (wants_another_take(s, i, gml_os_now_ns() - rounds_start_ns) && can_go_on(s)) {
                gml_result *kept = &s->run.results[i];
                gml_result fresh = take(s, planned, i, gml_time_to_beat(kept));
                gml_keep_better_take(kept, &fresh);
                s->progress.done++;
            }
}

static void take_further_rounds(session *s) {
    double start_ns = gml_os_now_ns();
    gml_progress_restart(&s->progress, 0, "again: ");
    for (size_t rounds_left = GML_MAX_TAKES - 1; rounds_left && can_go_on(s); rounds_left--) {
        s->progress.total = s->progress.done + rounds_left * count_wanting_another_take(s);
        take_another_round(s, start_ns);
        retake_outrun(s);
    }
}

static size_t count_with_status(const session *s, gml_status status) {
    size_t count = 0;
    for (size_t i = 0; i < s->run.plan->case_count; i++)
        count += s->run.results[i].status == status;
    return count;
}

static void measure_all(session *s) {
    const gml_plan *plan = s->run.plan;
    gml_progress_restart(&s->progress, count_with_status(s, GML_NOT_RUN), "");
    for (size_t e = 0; e < plan->experiment_count && can_go_on(s); e++) {
        const gml_planned_experiment *planned = &plan->experiments[e];
        foresee(s, planned);
        size_t done_before = s->progress.done;
        for (size_t i = planned->first_case; i < planned->first_case + planned->case_count && can_go_on(s); i++)
            if (is_due(s, i)) {
                measure(s, planned, i);
                s->progress.done++;
            }
        retake_outrun(s);
        bool more_follows = s->progress.done < s->progress.total || count_wanting_another_take(s);
        if (s->progress.done > done_before && more_follows && can_go_on(s))
            save(s, false);
    }
    take_further_rounds(s);
    gml_progress_clear(&s->progress);
}

/* They come last, on a device of their own, since the queue that they need would slow the others. */
static void measure_postponed(session *s) {
    gml_error error;
    gml_ceilings unused;
    gml_engine_destroy(s->engine);
    s->reopened = true;
    s->engine = gml_gpu_reopen_with_every_queue(s->desc->engine.gpu, &error)
                    ? gml_engine_create(&s->desc->engine, &error)
                    : NULL;
    if (s->engine && gml_engine_calibrate(s->engine, &unused, &error))
        measure_all(s);
    else if (!gml_os_interrupted())
        gml_log("error: %s", error.text);
}

static gml_exit conclude(session *s) {
    size_t ok = count_with_status(s, GML_OK);
    size_t failed = count_with_status(s, GML_FAILED);
    size_t not_run = count_with_status(s, GML_NOT_RUN);
    s->run.complete = not_run == 0;
    if (not_run < s->run.plan->case_count) /* an empty run must not replace an earlier one */
        save(s, true);
    if (!prints_json(s))
        gml_run_print_tables(&s->run);
    fflush(stdout);
    gml_log("\n%zu ok, %zu skipped, %zu failed in %.1f s", ok, count_with_status(s, GML_SKIPPED), failed,
            (gml_os_now_ns() - s->desc->start_ns) / 1e9);
    if (!s->run.complete)
        gml_log("%s: %zu cases were not run", gml_os_interrupted() ? "interrupted" : "the device was lost", not_run);
    if (gml_os_interrupted())
        return GML_EXIT_INTERRUPTED;
    bool fine = s->run.complete && ok && !failed && !s->output_failed;
    return fine ? GML_EXIT_DONE : GML_EXIT_FAILED;
}

gml_exit gml_session_run(const gml_session_desc *desc) {
    const gml_plan *plan = desc->plan;
    session s = {desc,
                 .run = {plan, gml_gpu_device(desc->engine.gpu), desc->settings,
                         .compiler_version = gml_shader_compiler_version(),
                         .results = gml_allocate(plan->case_count, sizeof(gml_result)),
                         .printed = gml_allocate(plan->experiment_count, sizeof(gml_printed_cases))},
                 .progress = gml_progress_create(!desc->engine.verbose),
                 .postponed = gml_allocate(plan->case_count, sizeof(bool))};
    time_t now = time(NULL);
    strftime(s.run.started_utc.text, sizeof s.run.started_utc.text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    gml_error error;
    gml_exit status = GML_EXIT_INTERRUPTED;
    s.engine = gml_engine_create(&desc->engine, &error);
    bool any_postponed = s.engine && note_postponed(&s);

    if (s.engine)
        use_the_wait(&s);
    if (s.engine && gml_engine_calibrate(s.engine, &s.run.ceilings, &error)) {
        measure_all(&s);
        if (any_postponed && can_go_on(&s))
            measure_postponed(&s);
        status = conclude(&s);
    } else if (gml_os_interrupted()) {
        gml_log("interrupted before the first case");
    } else {
        gml_log("error: %s", error.text);
        status = GML_EXIT_NO_DEVICE;
    }
    gml_run_destroy(&s.run);
    free(s.postponed);
    if (gml_gpu_is_hung(desc->engine.gpu)) { /* all is saved and printed */
        fflush(stdout);
        _Exit((int)status);
    }
    gml_engine_destroy(s.engine);
    return status;
}
