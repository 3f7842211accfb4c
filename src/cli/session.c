#include "cli/session.h"

#include "base/os.h"
#include "cli/destinations.h"
#include "cli/tuning.h"
#include "manifest/unused_names.h"
#include "output/labels.h"
#include "output/progress.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct session {
    const gml_session_desc *desc;
    gml_arena arena;
    gml_runner *runner;
    gml_run run, old;
    gml_run_header header;
    gml_destinations destinations;
    gml_tuning_files tuning_files;
    gml_progress progress;
    double best_ns;            /* of the search in hand, or 0 */
    const char *experiment_id; /* of the last case */
    bool told_of_sharing;
} session;

static double elapsed_s(const session *s) { return (gml_os_now_ns() - s->desc->start_ns) / 1e9; }

static void save(session *s, bool last) {
    gml_error error;
    s->header.elapsed_s = elapsed_s(s);
    if (gml_save_run(&s->destinations, &s->run, &s->header, last, &error))
        return;
    gml_progress_clear(&s->progress);
    gml_log("error: %s", error.text);
}

static void tell_of_sharing(session *s) {
    if (s->runner->conditions.shared_device && !s->told_of_sharing) {
        s->told_of_sharing = true;
        gml_progress_clear(&s->progress);
        gml_log("warning: " GML_SHARED_DEVICE_NOTE);
    }
}

static void log_progress(const session *s, size_t done) {
    if (s->desc->options->progress_json)
        gml_log("{\"progress\": {\"done\": %zu, \"total\": %zu}}", done, s->progress.total);
}

static void case_begins(void *context, const gml_result *result) {
    session *s = context;
    tell_of_sharing(s); /* cases that are compared end together, which may be much later */
    s->experiment_id = result->experiment->id;
    gml_progress_draw(&s->progress, s->best_ns > 0
                                        ? gml_label_format("best so far %s", gml_format_time(s->best_ns).text).text
                                        : s->experiment_id);
    s->progress.done = GML_MIN(s->progress.done + 1, s->progress.total); /* an experiment may be measured again */
    log_progress(s, s->progress.done ? s->progress.done - 1 : 0);
    if (s->desc->options->verbose)
        gml_log("[%zu/%zu] %s%s", s->progress.done, s->progress.total, result->of_old_version ? "old: " : "",
                gml_result_name(&s->arena, result, true));
}

static void output_is_read(void *context, const gml_result *result, const gml_user_output *output,
                           const gml_records *records) {
    session *s = context;
    gml_save_outputs(&s->destinations, s->runner, result, output, records);
}

static void round_begins(void *context, size_t number) {
    session *s = context;
    gml_progress_draw(&s->progress, gml_label_format("round %zu of %s", number, s->experiment_id).text);
    log_progress(s, s->progress.done);
}

static void case_ends(void *context, const gml_result *result) {
    session *s = context;
    if (s->desc->options->verify_only)
        printf("%s: %s%s%s\n", gml_result_name(&s->arena, result, true), gml_status_name(result->status),
               result->reason ? ": " : "", result->reason ? result->reason : "");
    tell_of_sharing(s);
}

static void search_goes_on(void *context, const gml_run_experiment *experiment, size_t left, double best_ns) {
    session *s = context;
    s->best_ns = best_ns;
    s->progress.total = s->progress.done + 1 + left;
    for (size_t e = s->run.experiment_count; s->run.experiments[--e] != experiment;)
        s->progress.total += s->run.experiments[e]->tuning ? gml_tuning_count(s->run.experiments[e]->tuning)
                                                           : s->run.experiments[e]->count;
}

static void experiment_is_concluded(void *context, const gml_run_experiment *experiment) {
    session *s = context;
    s->best_ns = 0;
    /* A search's faults may be many, and its ranking ends with them. */
    for (size_t i = 0; i < experiment->count && experiment->revision == 1 && !experiment->tuning; i++) {
        const gml_result *result = experiment->results[i];
        size_t count = result->status == GML_FAILED ? gml_count_fault(experiment, i) : 0;
        if (!count)
            continue;
        gml_progress_clear(&s->progress);
        gml_log("%s%s: %s", gml_result_name(&s->arena, result, true),
                count > 1 ? gml_label_format(", the first of %zu cases", count).text : "", result->reason);
    }
    if (!gml_run_is_complete(&s->run) && gml_runner_can_go_on(s->runner))
        save(s, false);
}

static void add_selection(session *s, gml_run *run, const gml_selection *selection) {
    gml_run_add_plan(run, &selection->plan);
    gml_add_inputs(&s->destinations, &selection->plan, &selection->manifest,
                   gml_vulkan_device(s->desc->runner.vulkan, s->desc->runner.device_index));
}

static void warn_of_unused_names(session *s) {
    const gml_selection *selection = s->desc->selection;
    for (size_t e = 0; e < selection->plan.experiment_count && gml_runner_can_go_on(s->runner); e++) {
        const gml_texts found = gml_unused_names(
            &s->arena,
            &(gml_unused_names_desc){&selection->manifest, &selection->plan, &selection->plan.experiments[e],
                                     s->runner->conditions.device, gml_kernels_compiler(s->runner->context->kernels)});
        for (size_t i = 0; i < found.count; i++) {
            gml_log("warning: %s", found.items[i]);
            *GML_APPEND(&s->arena, s->header.warnings.items, s->header.warnings.count) = found.items[i];
        }
    }
}

static void compile_all(gml_runner *runner, const gml_run *run) {
    for (size_t e = 0; e < run->experiment_count; e++)
        gml_runner_compile(runner, run->experiments[e]->results, run->experiments[e]->count);
}

/* An earlier run is what usually stands there. Any other file may be a shader, which only compiling them all tells. */
static bool run_file_is_no_input(session *s, gml_error *error) {
    const char *path = s->destinations.run_file;
    if (!gml_run_file_exists(&s->destinations))
        return true;
    if (!gml_holds_a_run(path)) {
        compile_all(s->runner, &s->run);
        compile_all(s->runner, &s->old);
    }
    return gml_is_no_input(&s->destinations, s->runner, path, error);
}

static void measure(session *s) {
    const gml_options *options = s->desc->options;
    if (!s->desc->old && !options->verify_only)
        gml_prepare_searches(s->runner, &s->run);
    gml_tell_of_resuming(&s->run, options->output);
    gml_progress_restart(&s->progress, gml_run_count(&s->run, GML_NOT_RUN) + gml_run_count(&s->old, GML_NOT_RUN));
    if (s->desc->old)
        gml_measure_against(s->runner, &s->run, &s->old, &options->gate);
    else
        gml_measure_plan(s->runner, &s->run);
    gml_progress_clear(&s->progress);
}

static void print_results(session *s) {
    const gml_options *options = s->desc->options;
    save(s, true);
    if (options->verify_only || gml_prints_json(&s->destinations))
        return;
    if (s->run.changes)
        gml_print_changes(&s->run, options->format && strcmp(options->format, "markdown") == 0);
    else
        gml_print_run(&s->run, &s->header);
    fflush(stdout);
}

/* A hung device cannot be closed. */
static gml_exit end_at_once_if_hung(const gml_runner *runner, gml_exit status) {
    if (runner && gml_runner_is_hung(runner)) {
        fflush(stdout);
        _Exit((int)status);
    }
    return status;
}

gml_exit gml_session_give_up(const gml_runner *runner) {
    const bool interrupted = runner->gpu && !gml_gpu_may_go_on(runner->gpu, &(gml_error){0});
    if (interrupted)
        gml_log("interrupted before the first case");
    else
        gml_log("error: %s", runner->failure.text);
    return end_at_once_if_hung(runner, interrupted ? GML_EXIT_INTERRUPTED : GML_EXIT_NO_DEVICE);
}

static gml_exit conclude(session *s) {
    const bool interrupted = *s->desc->interrupted;
    const size_t ok = gml_run_count(&s->run, GML_OK);
    const size_t skipped = gml_run_count(&s->run, GML_SKIPPED);
    const size_t failed = gml_run_count(&s->run, GML_FAILED);
    const bool has_failure = s->runner->failure.text[0] && !interrupted;
    if (!ok && (interrupted || has_failure) && !(skipped + failed))
        return gml_session_give_up(s->runner);
    if (has_failure)
        gml_log("error: %s", s->runner->failure.text);
    print_results(s);
    gml_log("\n%zu ok, %zu skipped, %zu failed in %.1f s", ok, skipped, failed, elapsed_s(s));
    if (s->destinations.outputs_error.text[0])
        gml_log("error: --save-outputs: %s", s->destinations.outputs_error.text);
    gml_error error;
    const bool exported = gml_export_best(s->desc->options, &s->destinations, s->runner, &s->run, &error);
    if (!exported)
        gml_log("error: %s", error.text);
    if (gml_has_unfinished_search(&s->run))
        gml_log("%s during a search%s", interrupted ? "interrupted" : "stopped",
                gml_run_file_exists(&s->destinations) ? "; the same command resumes it"
                                                      : "; one with --output FILE can be resumed");
    else if (!gml_run_is_complete(&s->run))
        gml_log("%s: %zu cases were not run", interrupted ? "interrupted" : "the device was lost",
                gml_run_count(&s->run, GML_NOT_RUN));
    if (interrupted)
        return GML_EXIT_INTERRUPTED;
    bool fine = gml_run_is_complete(&s->run) && ok && !failed && exported &&
                (!s->run.changes || s->run.changes->passed) && !s->destinations.run_is_unsaved &&
                !s->destinations.outputs_error.text[0];
    return fine ? GML_EXIT_DONE : GML_EXIT_FAILED;
}

static gml_exit run_session(session *s) {
    gml_runner_desc desc = s->desc->runner;
    desc.listener = (gml_listener){case_begins,
                                   s->destinations.outputs_folder ? output_is_read : NULL,
                                   round_begins,
                                   case_ends,
                                   experiment_is_concluded,
                                   s,
                                   search_goes_on};
    gml_error error;
    if (!gml_start_tuning(&s->tuning_files, s->desc, &s->destinations, &s->run, &error)) {
        gml_log("error: %s", error.text);
        return GML_EXIT_BAD_INPUT;
    }
    s->runner = gml_resident_runner(s->desc->resident, &desc, &error);
    if (!s->runner || !run_file_is_no_input(s, &error) ||
        !gml_can_export_best(s->desc->options, &s->destinations, s->runner, &s->run, &error)) {
        gml_log("error: %s", error.text);
        return s->runner ? GML_EXIT_FAILED : GML_EXIT_NO_DEVICE;
    }
    if (s->desc->options->queue && s->runner->conditions.queue != desc.queue)
        gml_log("note: the device has no %s queue of its own, so its %s queue is used", s->desc->options->queue,
                gml_queue_name(s->runner->conditions.queue));
    warn_of_unused_names(s);
    measure(s);
    const gml_exit status = conclude(s);
    const gml_run_reader reader = s->desc->reader;
    if (!reader.read || status == GML_EXIT_NO_DEVICE ||
        reader.read(reader.context, s->runner, &s->run, &s->header, &error))
        return status;
    gml_log("error: %s", error.text);
    return GML_MAX(status, GML_EXIT_FAILED);
}

gml_exit gml_session_run(const gml_session_desc *desc) {
    const gml_options *options = desc->options;
    session s = {desc,
                 .header = {&options->request, options->iterations, options->warmup, options->validation,
                            desc->runner.guard_clock},
                 .destinations = {options->output, options->save_dir},
                 .progress =
                     gml_progress_create(!options->verbose && !options->progress_json && !options->verify_only)};
    time_t now = time(NULL);
    strftime(s.header.started_utc.text, sizeof s.header.started_utc.text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    add_selection(&s, &s.run, desc->selection);
    if (desc->old)
        add_selection(&s, &s.old, desc->old);
    gml_exit status = run_session(&s);
    end_at_once_if_hung(s.runner, status); /* all is saved and printed */
    gml_destinations_free(&s.destinations);
    gml_run_destroy(&s.run);
    gml_run_destroy(&s.old);
    gml_tuning_files_free(&s.tuning_files);
    gml_arena_free(&s.arena);
    return status;
}
