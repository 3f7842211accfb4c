#include "cli/tuning.h"

#include "base/file.h"
#include "base/os.h"
#include "manifest/json_file.h"
#include "output/best.h"

#include <stdlib.h>
#include <string.h>

#define MAX_RUN_MIB 256

/* The first with more than one configuration, or with any; NULL if there is none. */
static const gml_planned_case *find_tuned(const gml_selection *selection, uint64_t least_size) {
    for (size_t i = 0; selection && i < selection->plan.case_count; i++)
        if (selection->plan.cases[i].space && selection->plan.cases[i].space->size >= least_size)
            return &selection->plan.cases[i];
    return NULL;
}

static bool options_suit_the_plans(const gml_session_desc *desc, gml_error *error) {
    const gml_options *options = desc->options;
    const bool searches = options->budget_s > 0 || options->share.count || options->configurations ||
                          options->best_json || options->best_header;
    if (options->against || options->verify_only) {
        const char *untimed = options->profile ? "--profile" : "--verify-only";
        const char *option = options->against ? "--against" : untimed;
        const gml_planned_case *open =
            find_tuned(desc->selection, 2) ? find_tuned(desc->selection, 2) : find_tuned(desc->old, 2);
        if (searches)
            return GML_FAIL(error, "%s does not search, so it takes none of the options for tuning", option);
        return !open || GML_FAIL(error,
                                 "%s takes one configuration, and 'tune' leaves the variant %s a choice; tune it "
                                 "first, then give each best value, as in --axis %s=%s",
                                 option, open->variant, open->space->axes[0].name,
                                 gml_value_label(open->space->axes[0].values[0]).text);
    }
    if (options->configurations && (options->budget_s > 0 || options->share.count))
        return GML_FAIL(error, "--configurations excludes --budget and --share");
    return !searches || find_tuned(desc->selection, 1) ||
           GML_FAIL(error, "--budget, --share, --configurations, --best-json and --best-header need an experiment with "
                           "the key 'tune'");
}

static bool read_configurations(gml_tuning_files *files, const char *path, gml_tuning_desc *tuning, gml_error *error) {
    const cJSON *root = files->configurations = gml_json_read_up_to(path, MAX_RUN_MIB, error);
    tuning->configurations = cJSON_IsObject(root) ? gml_json(root, "best") : root;
    if (root && !(cJSON_IsArray(tuning->configurations) && tuning->configurations->child))
        gml_error_set(error, false, "it holds no list of configurations, and no 'best'");
    else if (root)
        return true;
    return GML_FAIL(error, "--configurations: %s: %s", path, error->text);
}

/* A complete run is measured afresh, as any other is. */
static void read_earlier_run(gml_tuning_files *files, const gml_destinations *destinations, gml_tuning_desc *tuning) {
    if (!gml_run_file_exists(destinations) || !gml_holds_an_incomplete_run(destinations->run_file))
        return;
    gml_error error;
    tuning->earlier_run = files->earlier_run = gml_json_read_up_to(destinations->run_file, MAX_RUN_MIB, &error);
    if (!files->earlier_run)
        gml_log("note: the search in %s cannot be resumed: %s", destinations->run_file, error.text);
}

bool gml_start_tuning(gml_tuning_files *files, const gml_session_desc *desc, gml_destinations *destinations,
                      gml_run *run, gml_error *error) {
    const gml_options *options = desc->options;
    gml_tuning_desc *tuning = &run->tuning;
    *tuning = (gml_tuning_desc){options->budget_s * 1e9, options->share, .is_saved = destinations->run_file != NULL};
    if (!options_suit_the_plans(desc, error))
        return false;
    if (!find_tuned(desc->selection, 1) || options->against || options->verify_only)
        return true;
    for (size_t i = 0; i < destinations->inputs.count; i++)
        if (strcmp(destinations->inputs.items[i], desc->selection->manifest.path) != 0)
            *GML_APPEND(&run->arena, tuning->data_files.items, tuning->data_files.count) =
                destinations->inputs.items[i];
    if (options->configurations) {
        *GML_APPEND(&destinations->arena, destinations->inputs.items, destinations->inputs.count) =
            options->configurations;
        if (!read_configurations(files, options->configurations, tuning, error))
            return false;
    }
    read_earlier_run(files, destinations, tuning);
    bool needs_budget = false;
    const gml_device *device = gml_vulkan_device(desc->runner.vulkan, desc->runner.device_index);
    return gml_tuning_check(&desc->selection->plan, device, tuning, &needs_budget, error) ||
           GML_FAIL(error, "%s%s", error->text, needs_budget ? "; give --budget SECONDS to search among them" : "");
}

void gml_tuning_files_free(gml_tuning_files *files) {
    cJSON_Delete(files->configurations);
    cJSON_Delete(files->earlier_run);
}

void gml_tell_of_resuming(const gml_run *run, const char *run_file) {
    for (size_t e = 0; e < run->experiment_count; e++) {
        const gml_tuning *tuning = run->experiments[e]->tuning;
        const char *id = run->experiments[e]->experiment->id;
        if (tuning && tuning->resumed)
            gml_log("note: %s goes on from the %zu configurations in %s", id, tuning->resumed, run_file);
        if (tuning && tuning->was_restarted)
            gml_log("note: %s starts afresh, since the search in %s had another shader, manifest, data file, device, "
                    "seed or setting",
                    id, run_file);
    }
}

bool gml_has_unfinished_search(const gml_run *run) {
    for (size_t e = 0; e < run->experiment_count; e++)
        if (run->experiments[e]->tuning && !run->experiments[e]->finished)
            return true;
    return false;
}

/* Neither need exist yet. */
static bool is_one_place(const char *a, const char *b) {
    gml_arena arena = {0};
    const bool same =
        a && b &&
        (gml_os_same_file(a, b) || (strcmp(gml_path_name(a), gml_path_name(b)) == 0 &&
                                    gml_os_same_file(gml_path_folder(&arena, a), gml_path_folder(&arena, b))));
    gml_arena_free(&arena);
    return same && gml_os_path_kind(a) != GML_PATH_STREAM;
}

bool gml_can_export_best(const gml_options *options, const gml_destinations *destinations, gml_runner *runner,
                         const gml_run *run, gml_error *error) {
    const char *const paths[] = {options->best_json, options->best_header, destinations->run_file};
    for (size_t i = 0; i + 1 < GML_COUNT(paths); i++) {
        if (!paths[i])
            continue;
        for (size_t later = i + 1; later < GML_COUNT(paths); later++)
            if (is_one_place(paths[i], paths[later]))
                return GML_FAIL(error, "cannot write '%s': two options name it", paths[i]);
        for (size_t e = 0; e < run->experiment_count && gml_os_path_kind(paths[i]) == GML_PATH_FILE; e++)
            gml_runner_compile(runner, run->experiments[e]->results, run->experiments[e]->count);
        if (!gml_is_no_input(destinations, runner, paths[i], error) || !gml_can_write(paths[i], error))
            return false;
    }
    return true;
}

static bool export_text(const char *path, char *text, const gml_destinations *destinations, const gml_runner *runner,
                        gml_error *error) {
    const bool ok = (text || GML_FAIL(error, "out of host memory")) &&
                    gml_is_no_input(destinations, runner, path, error) && gml_write_text(path, text, error);
    free(text);
    return ok;
}

bool gml_export_best(const gml_options *options, const gml_destinations *destinations, const gml_runner *runner,
                     const gml_run *run, gml_error *error) {
    if (!options->best_json && !options->best_header)
        return true;
    if (!gml_run_is_complete(run) || !gml_has_tuned_best(run))
        return GML_FAIL(error, "no best values were written, since %s",
                        gml_run_is_complete(run) ? "no configuration is right" : "the run is incomplete");
    return (!options->best_json ||
            export_text(options->best_json, gml_best_to_json(run), destinations, runner, error)) &&
           (!options->best_header ||
            export_text(options->best_header, gml_best_to_header(run), destinations, runner, error));
}
