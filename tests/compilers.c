#include "compilers.h"

#include "faults.h"
#include "gpu/internal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    PFN_vkCreateComputePipelines create_pipelines;
    PFN_vkCreateShaderModule create_module;
} real;

/* A thread asks for a pipeline's statistics right after it has made it. */
static _Thread_local bool last_spills;

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                                       const VkComputePipelineCreateInfo *info,
                                                       const VkAllocationCallbacks *callbacks, VkPipeline *pipeline) {
    const gml_kernel *kernel = (const gml_kernel *)((const char *)pipeline - offsetof(gml_kernel, pipeline));
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *pin = info->stage.pNext;
    const char *threads = getenv("GML_SPILLING_THREADS");
    if (sabotage_wanted("like_apple") && (pin || info->stage.flags))
        return VK_ERROR_INITIALIZATION_FAILED;
    last_spills = sabotage_wanted("like_intel") ? !pin || pin->requiredSubgroupSize > 8
                                                : threads && kernel->shader->workgroup[0] == strtoul(threads, NULL, 10);
    VkComputePipelineCreateInfo plain = *info;
    plain.stage.pNext = NULL;
    return real.create_pipelines(device, cache, count, &plain, callbacks, pipeline);
}

static VKAPI_ATTR VkResult VKAPI_CALL list_executables(VkDevice device, const VkPipelineInfoKHR *pipeline,
                                                       uint32_t *count, VkPipelineExecutablePropertiesKHR *properties) {
    (void)device, (void)pipeline;
    *count = 1;
    properties->subgroupSize = 0;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL statistics(VkDevice device, const VkPipelineExecutableInfoKHR *executable,
                                                 uint32_t *count, VkPipelineExecutableStatisticKHR *found) {
    (void)device, (void)executable;
    const char *others = sabotage_wanted("like_amd") ? "Spilled VGPRs" : "Local Memory Size";
    snprintf(found->name, sizeof found->name, "%s", sabotage_wanted("like_intel") ? "Spill Count" : others);
    found->format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
    found->value.u64 = last_spills ? 288 : 0;
    *count = 1;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *callbacks, VkShaderModule *module) {
    enum { DECORATE = 4 << 16 | 71, BUILT_IN = 11, SUBGROUP_SIZE = 36, SUBGROUP_COUNT = 38 };
    gml_arena arena = {0};
    uint32_t *words = gml_arena_copy(&arena, info->pCode, info->codeSize);
    for (size_t i = 5; i < info->codeSize / 4; i += words[i] >> 16)
        if (words[i] == DECORATE && words[i + 2] == BUILT_IN && words[i + 3] == SUBGROUP_SIZE)
            words[i + 3] = SUBGROUP_COUNT;
    VkShaderModuleCreateInfo changed = *info;
    changed.pCode = words;
    VkResult result = real.create_module(device, &changed, callbacks, module);
    gml_arena_free(&arena);
    return result;
}

static void report_statistics(gml_device *device, uint32_t vendor_id) {
    gml_adapter *adapter = (gml_adapter *)((char *)device - offsetof(gml_adapter, facts));
    device->vendor_id = vendor_id;
    adapter->features.statistics.pipelineExecutableInfo = true;
    adapter->max_pinned_subgroups = 64;
    WRAP(vkCreateComputePipelines, create_pipelines, create_pipelines);
    vkGetPipelineExecutablePropertiesKHR = list_executables;
    vkGetPipelineExecutableStatisticsKHR = statistics;
}

void install_compilers(gml_device *device) {
    if (sabotage_wanted("like_intel")) {
        report_statistics(device, 0x8086);
        device->min_subgroup_size = 8;
        device->subgroup_size = device->max_subgroup_size = 32;
    }
    if (sabotage_wanted("like_amd")) {
        report_statistics(device, 0x1002);
        device->max_shared_bytes = 64 * GML_KIB;
        device->compute_units = 1; /* so that a small product gets the largest tiles */
    }
    if (sabotage_wanted("like_nvidia"))
        report_statistics(device, GML_VENDOR_NVIDIA);
    if (sabotage_wanted("like_apple")) {
        WRAP(vkCreateComputePipelines, create_pipelines, create_pipelines);
        device->has[GML_FEATURE_FIXED_SUBGROUPS] = false;
        device->min_subgroup_size = 4;
        device->subgroup_size = device->max_subgroup_size = 32;
    }
    if (sabotage_wanted("false_lane_count"))
        WRAP(vkCreateShaderModule, create_module, create_module);
}

static double listed_ms(const gml_case *c) {
    char *list = getenv("GML_SHAPE_MS");
    double ms = 0;
    for (unsigned i = 0; list && c && c->choice_count && i <= c->point->picks[0]; i++)
        ms = strtod(list, &list);
    return ms ? ms : 1;
}

bool shape_does_no_work(const gml_case *c) {
    if (isinf(listed_ms(c)))
        lose_the_device();
    return listed_ms(c) < 0;
}

/* The times are for the least data that is timed, and grow with it. */
double shape_time(const gml_case *c) {
    if (!c || !c->choice_count)
        return GML_MS;
    return fabs(listed_ms(c)) * GML_MS * (double)c->choices[0].bytes / GML_LEAST_TIMED_BYTES;
}
