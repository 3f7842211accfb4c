#include "cli/compile_only.h"

#include "base/os.h"
#include "cli/destinations.h"
#include "cli/listings.h"
#include "manifest/infer/infer.h"
#include "output/pipelines.h"
#include "output/progress.h"

static void case_ends(void *context, size_t total) {
    gml_progress *progress = context;
    progress->total = total;
    progress->done++;
    gml_progress_draw(progress, "compiling");
}

static bool show(const gml_session_desc *desc, const gml_compilation *compilation, gml_error *error) {
    const gml_options *options = desc->options;
    gml_destinations destinations = {options->output, .inputs = compilation->shader_files};
    const bool is_printed = gml_prints_json(&destinations);
    if (!is_printed)
        gml_print_pipelines(compilation);
    fflush(stdout);
    bool ok = !options->output || is_printed || gml_is_no_input(&destinations, NULL, options->output, error) ||
              GML_FAIL(error, "cannot write '%s': it is one of the shaders, or one of their includes", options->output);
    ok = ok && (!options->output || gml_write_json(gml_compilation_json(compilation), options->output, error));
    return ok && (!options->spirv_dir || gml_save_spirv(compilation, options->spirv_dir, error));
}

static gml_exit conclude(const gml_session_desc *desc, const gml_compilation *compilation) {
    gml_error error;
    const bool is_shown = show(desc, compilation, &error);
    const gml_run *run = &compilation->run;
    size_t built = 0;
    for (size_t i = 0; i < compilation->pipeline_count; i++)
        built += compilation->pipelines[i]->status == GML_OK;
    gml_log("\n%zu pipeline%s built; cases: %zu ok, %zu skipped, %zu failed", built, built == 1 ? "" : "s",
            gml_run_count(run, GML_OK), gml_run_count(run, GML_SKIPPED), gml_run_count(run, GML_FAILED));
    if (!is_shown)
        gml_log("error: %s", error.text);
    return is_shown && gml_run_count(run, GML_OK) && !gml_run_count(run, GML_FAILED) ? GML_EXIT_DONE : GML_EXIT_FAILED;
}

gml_exit gml_compile_only(const gml_session_desc *desc) {
    const gml_options *options = desc->options;
    const gml_runner_desc *runner = &desc->runner;
    const gml_plan *plan = &desc->selection->plan;
    gml_error error;
    if (!gml_tuning_check(plan, gml_vulkan_device(runner->vulkan, runner->device_index), &(gml_tuning_desc){0},
                          &(bool){false}, &error)) {
        gml_log("error: %s; --compile-only builds them all, so narrow them with --tune or 'where'", error.text);
        return GML_EXIT_BAD_INPUT;
    }
    gml_progress progress = gml_progress_create(true);
    gml_progress_restart(&progress, plan->case_count);
    gml_compilation compilation = {0};
    const bool ok = gml_compile_plan(
        &compilation,
        &(gml_compilation_desc){plan, runner->vulkan, runner->device_index, runner->builtin_shader_dir,
                                options->shader ? gml_describe_shader_alone : NULL, options->allow_stray_reads,
                                options->spirv_dir != NULL, case_ends, &progress},
        &error);
    gml_progress_clear(&progress);
    gml_exit status = *desc->interrupted ? GML_EXIT_INTERRUPTED : GML_EXIT_NO_DEVICE;
    if (ok)
        status = conclude(desc, &compilation);
    else
        gml_log("%s%s", *desc->interrupted ? "" : "error: ", error.text);
    gml_compilation_destroy(&compilation);
    return status;
}
