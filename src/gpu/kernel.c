#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

static uint64_t workgroup_threads(const gml_shader *shader) {
    return (uint64_t)shader->workgroup[0] * shader->workgroup[1] * shader->workgroup[2];
}

static bool device_suffices(const gml_device *device, const gml_shader *shader, gml_error *error) {
    for (gml_feature feature = 0; feature < GML_FEATURE_COUNT; feature++)
        if (shader->needs[feature] && !device->has[feature])
            return GML_UNSUPPORTED(error, "the device lacks %s", gml_feature_words(feature));
    if (shader->words[1] > device->max_spirv_version)
        return GML_UNSUPPORTED(error, "the device lacks SPIR-V 1.%u", (shader->words[1] >> 8) & 255);
    const uint32_t *size = shader->workgroup;
    const uint32_t *limit = device->max_workgroup;
    if (workgroup_threads(shader) > device->max_workgroup_threads || size[0] > limit[0] || size[1] > limit[1] ||
        size[2] > limit[2])
        return GML_UNSUPPORTED(error, "a workgroup of %ux%ux%u is past the device's limit of %u threads in %ux%ux%u",
                               size[0], size[1], size[2], device->max_workgroup_threads, limit[0], limit[1], limit[2]);
    if (shader->shared_bytes > device->max_shared_bytes)
        return GML_UNSUPPORTED(error, "%s of shared memory is past the device's limit of %s",
                               gml_format_size(shader->shared_bytes).text,
                               gml_format_size(device->max_shared_bytes).text);
    return true;
}

static bool descriptors_fit(const gml_adapter *adapter, const gml_shader *shader, gml_error *error) {
    uint32_t used[GML_DESCRIPTOR_COUNT] = {0};
    for (size_t i = 0; i < shader->binding_count; i++) {
        if (shader->bindings[i].slot >= GML_MAX_SLOTS)
            return GML_FAIL(error, "the shader is past the limit of %d bindings", GML_MAX_SLOTS);
        used[shader->bindings[i].descriptor] += gml_descriptor_count(&shader->bindings[i]);
    }
    VkPhysicalDeviceProperties device;
    vkGetPhysicalDeviceProperties(adapter->handle, &device);
    const struct {
        const char *kind;
        uint32_t count, limit;
    } kinds[] = {{"storage buffers", used[GML_STORAGE_BUFFER], adapter->facts.max_storage_buffers},
                 {"uniform buffers", used[GML_UNIFORM_BUFFER], device.limits.maxPerStageDescriptorUniformBuffers},
                 {"samplers", used[GML_SAMPLER] + used[GML_SAMPLED_IMAGE], device.limits.maxPerStageDescriptorSamplers},
                 {"sampled images", used[GML_SAMPLED_IMAGE] + used[GML_IMAGE_WITHOUT_SAMPLER] + used[GML_TEXEL_BUFFER],
                  device.limits.maxPerStageDescriptorSampledImages},
                 {"storage images", used[GML_STORAGE_IMAGE] + used[GML_STORAGE_TEXEL_BUFFER],
                  device.limits.maxPerStageDescriptorStorageImages}};
    for (size_t i = 0; i < GML_COUNT(kinds); i++)
        if (kinds[i].count > kinds[i].limit)
            return GML_UNSUPPORTED(error, "%u %s are past the device's limit of %u", kinds[i].count, kinds[i].kind,
                                   kinds[i].limit);
    return true;
}

static bool build_layout(gml_kernel *kernel, gml_error *error) {
    VkDevice device = kernel->gpu->device;
    const gml_shader *shader = kernel->shader;
    VkDescriptorSetLayoutBinding bindings[GML_MAX_SLOTS];
    for (size_t i = 0; i < shader->binding_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            shader->bindings[i].slot, gml_vk_descriptor_type(shader->bindings[i].descriptor),
            gml_descriptor_count(&shader->bindings[i]), VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = (uint32_t)shader->binding_count,
                                                 .pBindings = bindings};
    const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, gml_gpu_device(kernel->gpu)->max_push_bytes};
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                               .pSetLayouts = &kernel->set_layout, .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &push};
    return gml_vk_check(vkCreateDescriptorSetLayout(device, &set, NULL, &kernel->set_layout), "create a layout",
                        error) &&
           gml_vk_check(vkCreatePipelineLayout(device, &layout, NULL, &kernel->layout), "create a layout", error);
}

/* Unless it is pinned, a subgroup's real size may differ from the reported one. */
static bool fix_subgroups(const gml_kernel *kernel, VkPipelineShaderStageCreateInfo *stage,
                          const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *pin, gml_error *error) {
    const gml_adapter *adapter = kernel->gpu->adapter;
    uint32_t size = pin->requiredSubgroupSize;
    if (!adapter->facts.has[GML_FEATURE_FIXED_SUBGROUPS] || size < adapter->facts.min_subgroup_size ||
        size > adapter->facts.max_subgroup_size)
        return GML_UNSUPPORTED(error, "the device cannot pin subgroups of %u", size);
    if (kernel->shader->workgroup[0] % size == 0 && !adapter->facts.lanes_were_counted)
        stage->flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (adapter->facts.min_subgroup_size == adapter->facts.max_subgroup_size)
        return true;
    stage->pNext = pin;
    return workgroup_threads(kernel->shader) <= (uint64_t)size * adapter->max_pinned_subgroups ||
           GML_UNSUPPORTED(error, "the workgroup is past the device's limit of %u pinned subgroups",
                           adapter->max_pinned_subgroups);
}

static bool build_pipeline(gml_kernel *kernel, uint32_t subgroup_size, gml_error *error) {
    VkDevice device = kernel->gpu->device;
    const gml_adapter *adapter = kernel->gpu->adapter;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pin = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = subgroup_size ? subgroup_size : adapter->facts.subgroup_size};
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = kernel->shader->entry},
                                        .layout = kernel->layout};
    if (adapter->features.statistics.pipelineExecutableInfo)
        info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    bool fix = subgroup_size || (kernel->shader->uses_subgroups && adapter->facts.has[GML_FEATURE_FIXED_SUBGROUPS]);
    const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = 4 * kernel->shader->word_count,
                                             .pCode = kernel->shader->words};
    bool ok = (!fix || fix_subgroups(kernel, &info.stage, &pin, error)) &&
              gml_vk_check(vkCreateShaderModule(device, &module, NULL, &info.stage.module), "load a shader", error) &&
              gml_vk_check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &kernel->pipeline),
                           "create a pipeline", error);
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return ok;
}

static gml_value statistic_value(const VkPipelineExecutableStatisticKHR *statistic) {
    if (strcmp(statistic->name, "Local Memory Size") == 0) /* NVIDIA's driver leaves junk in the upper half */
        return (gml_value){.number = (uint32_t)statistic->value.u64};
    gml_value exact = {0};
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return (gml_value){.number = statistic->value.b32};
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return (gml_value){.number = (double)statistic->value.i64};
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: /* a double would round RADV's hash of the pipeline */
        gml_value_parse(gml_label_format("%llu", (unsigned long long)statistic->value.u64).text, &exact);
        return exact;
    default: return (gml_value){.number = statistic->value.f64};
    }
}

static void query_lanes(gml_kernel *kernel) {
    const VkPipelineInfoKHR pipeline = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = kernel->pipeline};
    VkPipelineExecutablePropertiesKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    if (vkGetPipelineExecutablePropertiesKHR(kernel->gpu->device, &pipeline, &(uint32_t){1}, &first) >= 0)
        kernel->compiled_lanes = first.subgroupSize;
}

static void query_statistics(gml_kernel *kernel) {
    const VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                    .pipeline = kernel->pipeline};
    VkPipelineExecutableStatisticKHR found[48];
    uint32_t count = GML_COUNT(found);
    for (uint32_t i = 0; i < count; i++)
        found[i] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (vkGetPipelineExecutableStatisticsKHR(kernel->gpu->device, &executable, &count, found) < 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        *GML_APPEND(&kernel->arena, kernel->statistics.items, kernel->statistics.count) =
            (gml_param){gml_arena_format(&kernel->arena, "%s", found[i].name), statistic_value(&found[i])};
}

gml_kernel *gml_kernel_create(gml_gpu *gpu, const gml_shader *shader, uint32_t subgroup_size, gml_error *error) {
    gml_kernel *kernel = gml_allocate(1, sizeof *kernel);
    kernel->gpu = gpu;
    kernel->shader = shader;
    const gml_device *device = &gpu->adapter->facts;
    if (!device_suffices(device, shader, error) || !gml_floats_suffice(&device->floats, &shader->floats, error) ||
        !gml_matrices_suffice(gpu->adapter, shader, subgroup_size ? subgroup_size : device->subgroup_size, error) ||
        !descriptors_fit(gpu->adapter, shader, error) || !build_layout(kernel, error) ||
        !build_pipeline(kernel, subgroup_size, error)) {
        gml_kernel_destroy(kernel);
        return NULL;
    }
    if (gpu->adapter->features.statistics.pipelineExecutableInfo) {
        query_lanes(kernel);
        query_statistics(kernel);
    }
    return kernel;
}

void gml_kernel_destroy(gml_kernel *kernel) {
    if (!kernel)
        return;
    VkDevice device = kernel->gpu->device;
    vkDestroyPipeline(device, kernel->pipeline, NULL);
    vkDestroyPipelineLayout(device, kernel->layout, NULL);
    vkDestroyDescriptorSetLayout(device, kernel->set_layout, NULL);
    gml_arena_free(&kernel->arena);
    free(kernel);
}

const gml_shader *gml_kernel_shader(const gml_kernel *kernel) { return kernel->shader; }

gml_params gml_kernel_statistics(const gml_kernel *kernel) { return kernel->statistics; }

uint32_t gml_kernel_compiled_lanes(const gml_kernel *kernel) { return kernel->compiled_lanes; }
