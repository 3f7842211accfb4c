#include "cli/destinations.h"

#include "base/file.h"
#include "base/os.h"

#include <stdlib.h>
#include <string.h>

void gml_add_inputs(gml_destinations *destinations, const gml_plan *plan, const gml_manifest *manifest,
                    const gml_device *device) {
    const gml_texts files = gml_plan_input_files(&destinations->arena, plan, manifest, device, GML_WITHOUT_SHADERS);
    for (size_t i = 0; i < files.count; i++)
        *GML_APPEND(&destinations->arena, destinations->inputs.items, destinations->inputs.count) = files.items[i];
}

void gml_destinations_free(gml_destinations *destinations) {
    gml_json_cache_free(&destinations->cache);
    gml_arena_free(&destinations->arena);
}

bool gml_prints_json(const gml_destinations *destinations) {
    return destinations->run_file && strcmp(destinations->run_file, "-") == 0;
}

bool gml_run_file_exists(const gml_destinations *destinations) {
    return destinations->run_file && !gml_prints_json(destinations) &&
           gml_os_path_kind(destinations->run_file) == GML_PATH_FILE;
}

/* Empty unless it is a run's. */
static gml_label read_run_start(const char *path) {
    gml_label start = {""};
    FILE *file = fopen(path, "rb");
    if (!file)
        return start;
    bool is_run =
        fread(start.text, 1, sizeof start.text - 1, file) && start.text[0] == '{' && strstr(start.text, GML_RUN_FORMAT);
    fclose(file);
    return is_run ? start : (gml_label){""};
}

bool gml_holds_a_run(const char *path) { return read_run_start(path).text[0]; }

bool gml_holds_an_incomplete_run(const char *path) {
    return gml_glob_matches("*\"complete\":?false*", read_run_start(path).text);
}

bool gml_is_no_input(const gml_destinations *destinations, const gml_runner *runner, const char *path,
                     gml_error *error) {
    if (gml_os_path_kind(path) != GML_PATH_FILE)
        return true;
    for (size_t i = 0; i < destinations->inputs.count; i++)
        if (gml_os_same_file(path, destinations->inputs.items[i]))
            return GML_FAIL(error, "cannot write '%s': it is the manifest, or a file that the manifest names", path);
    return !runner || !gml_kernels_have_read(runner->context->kernels, path) ||
           GML_FAIL(error, "cannot write '%s': it is one of the shaders, or one of their includes", path);
}

bool gml_save_run(gml_destinations *destinations, const gml_run *run, const gml_run_header *header, bool last,
                  gml_error *error) {
    const char *path = destinations->run_file;
    if (!path || (!last && (gml_prints_json(destinations) || gml_os_path_kind(path) == GML_PATH_STREAM)))
        return true;
    char *json = gml_run_to_json(run, header, &destinations->cache);
    bool ok = json || GML_FAIL(error, "out of host memory");
    if (ok && gml_prints_json(destinations))
        puts(json);
    else if (ok)
        ok = gml_write_text(path, json, error);
    destinations->run_is_unsaved = !ok;
    free(json);
    return ok;
}

void gml_save_outputs(gml_destinations *destinations, const gml_runner *runner, const gml_result *result,
                      const gml_user_output *output, const gml_records *records) {
    gml_arena arena = {0};
    for (uint32_t field = 0; field < output->layout.field_count && !result->of_old_version; field++) {
        const char *path =
            gml_saved_output_path(&arena, destinations->outputs_folder, result, output->rules.names[field]);
        gml_error error;
        bool ok = gml_is_no_input(destinations, runner, path, &error) &&
                  gml_save_output(path, output, records, field, &error);
        if (!ok && !destinations->outputs_error.text[0])
            destinations->outputs_error = error;
    }
    gml_arena_free(&arena);
}
