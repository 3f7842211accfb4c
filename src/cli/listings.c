#include "cli/listings.h"

#include "base/file.h"
#include "base/os.h"
#include "output/listing.h"

#include <stdlib.h>
#include <string.h>

bool gml_write_json(cJSON *document, const char *output, gml_error *error) {
    char *text = cJSON_Print(document);
    bool ok = text || GML_FAIL(error, "out of host memory");
    if (ok && strcmp(output, "-") == 0)
        puts(text);
    else if (ok)
        ok = gml_write_text(output, text, error);
    free(text);
    cJSON_Delete(document);
    return ok;
}

bool gml_list_experiments(const gml_manifest *manifest, const bool *chosen, const char *output, gml_error *error) {
    if (!output) {
        gml_print_experiments(manifest, chosen);
        return true;
    }
    if (gml_os_path_kind(output) == GML_PATH_FILE && gml_os_same_file(output, manifest->path))
        return GML_FAIL(error, "cannot write '%s': it is the manifest", output);
    return gml_write_json(gml_experiments_json(manifest, chosen), output, error);
}

bool gml_list_devices(gml_vulkan *vulkan, size_t default_index, const char *output, gml_error *error) {
    const size_t count = gml_vulkan_device_count(vulkan);
    if (!output) {
        for (size_t i = 0; i < count; i++)
            gml_print_device(gml_vulkan_device(vulkan, i), i, i == default_index);
        return true;
    }
    cJSON *document = cJSON_CreateObject();
    cJSON *devices = cJSON_AddArrayToObject(document, "devices");
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(devices, gml_listed_device_json(gml_vulkan_device(vulkan, i), i, i == default_index));
    return gml_write_json(document, output, error);
}

bool gml_list_inputs(const gml_plan *plan, const gml_manifest *manifest, gml_error *error) {
    gml_arena arena = {0};
    const gml_texts files = gml_plan_input_files(&arena, plan, manifest, NULL, GML_WITH_SHADERS);
    cJSON *document = cJSON_CreateObject();
    cJSON *experiments = cJSON_AddArrayToObject(document, "experiments");
    for (size_t e = 0; e < plan->experiment_count; e++)
        if (plan->experiments[e].case_count)
            cJSON_AddItemToArray(experiments, cJSON_CreateString(plan->experiments[e].experiment->id));
    cJSON_AddItemToObject(document, "files", cJSON_CreateStringArray(files.items, (int)files.count));
    const char *folder = NULL; /* a built-in workload chooses its shaders only on a device */
    for (size_t i = 0; i < plan->case_count; i++)
        folder = plan->cases[i].point.custom ? folder : plan->cases[i].point.shader_dir;
    cJSON_AddItemToObject(document, "shader_dir", folder ? cJSON_CreateString(folder) : cJSON_CreateNull());
    gml_arena_free(&arena);
    return gml_write_json(document, "-", error);
}
