#include "execute/lanes.h"

#include "execute/kernels.h"

#include <string.h>

#define GROUPS 4
#define MOST_LANES 128

/* Every size that was seen, as bits; 0 if the kernels could not run. */
static uint32_t sizes_seen(gml_gpu *gpu, gml_kernels *kernels, const char *shader_dir) {
    const gml_dispatch_desc probes[] = {
        {"engine/lanes.comp",
         .macros = {{"WORKGROUP", gml_device_default_workgroup(gml_gpu_device(gpu))}, {"LIVE_VALUES", 1}}},
        {"engine/lanes.comp", .macros = {{"WORKGROUP", MOST_LANES}, {"LIVE_VALUES", 96}}}};
    gml_error error;
    const gml_view found = {gml_buffer_create(gpu, 8, GML_HOST_COHERENT, &error), .bytes = 8};
    gml_commands *commands = gml_commands_create(gpu, GML_QUEUE_MAIN, &error);
    bool ok = found.buffer && commands;
    if (ok) {
        gml_commands_begin(commands, 0);
        gml_record_fill(commands, found, 0);
    }
    for (size_t i = 0; ok && i < GML_COUNT(probes); i++) {
        const gml_launch launch = {
            gml_kernels_get(kernels, &(gml_point){shader_dir}, &probes[i], &error), {found}, .grid = {GROUPS, 1, 1}};
        ok = launch.kernel != NULL;
        gml_record_barrier(commands, GML_SCOPE_ALL);
        if (ok)
            gml_record_launch(commands, &launch);
    }
    uint32_t sizes = 0;
    if (ok && gml_commands_run(commands, &error)) {
        gml_buffer_invalidate(found.buffer);
        memcpy(&sizes, gml_buffer_mapped(found.buffer), sizeof sizes);
    }
    if (!gml_gpu_is_hung(gpu)) {
        gml_commands_destroy(commands);
        gml_buffer_destroy(found.buffer);
    }
    return sizes;
}

void gml_measure_subgroup_size(gml_vulkan *vulkan, size_t index, const char *builtin_shader_dir) {
    gml_device *device = gml_vulkan_device(vulkan, index);
    if (device->has[GML_FEATURE_FIXED_SUBGROUPS] || !device->has[GML_FEATURE_SUBGROUP_BALLOT] ||
        device->lanes_were_counted)
        return;
    gml_gpu *gpu = gml_gpu_create(vulkan, index, GML_QUEUE_COMPUTE, false, false, &(gml_error){0});
    if (!gpu)
        return;
    gml_kernels *kernels = gml_kernels_create(gpu, builtin_shader_dir);
    const uint32_t sizes = sizes_seen(gpu, kernels, builtin_shader_dir);
    if (!gml_gpu_is_hung(gpu)) {
        gml_kernels_destroy(kernels);
        gml_gpu_destroy(gpu);
    }
    device->lanes_were_counted = true;
    if (gml_count_bits(sizes) == 1) {
        device->subgroup_size = device->min_subgroup_size = device->max_subgroup_size = sizes;
        device->has[GML_FEATURE_FIXED_SUBGROUPS] = true;
    }
}
