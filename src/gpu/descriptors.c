/* Binds a launch's views as the shader declares them. */
#include "gpu/internal.h"

#define SETS_PER_POOL 64

VkDescriptorType gml_vk_descriptor_type(gml_descriptor descriptor) {
    static const VkDescriptorType types[] = {[GML_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                             [GML_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                             [GML_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                             [GML_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                             [GML_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                             [GML_IMAGE_WITHOUT_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE};
    return types[descriptor];
}

static bool view_suits(const gml_device *device, gml_shader_binding declared, gml_view view, gml_error *error) {
    bool image = gml_is_image_descriptor(declared.descriptor);
    if (!view.buffer || image != (view.image != NULL))
        return GML_FAIL(error, "the shader declares %s at binding %u, where the workload has none",
                        image ? "an image" : "a buffer", declared.binding);
    if (declared.descriptor == GML_UNIFORM_BUFFER && view.bytes > device->max_uniform_bytes)
        return GML_UNSUPPORTED(error, "a uniform buffer of %s is past the device's limit of %s",
                               gml_format_size(view.bytes).text, gml_format_size(device->max_uniform_bytes).text);
    if (declared.descriptor == GML_TEXEL_BUFFER && view.bytes / gml_format_bytes(view.format) > device->max_texel_count)
        return GML_UNSUPPORTED(error, "a texel buffer of %s is past the device's limit of %u texels",
                               gml_format_size(view.bytes).text, device->max_texel_count);
    return true;
}

bool gml_launch_check(const gml_launch *launch, gml_error *error) {
    const gml_shader *shader = launch->kernel->shader;
    for (size_t i = 0; i < shader->binding_count; i++)
        if (!view_suits(gml_gpu_device(launch->kernel->gpu), shader->bindings[i],
                        launch->views[shader->bindings[i].slot], error))
            return false;
    uint32_t limit = gml_gpu_device(launch->kernel->gpu)->max_push_bytes;
    return launch->push.size <= limit ||
           GML_UNSUPPORTED(error, "%zu bytes of push constants are past the device's limit of %u", launch->push.size,
                           limit);
}

static bool add_pool(gml_descriptors *descriptors, VkDevice device, gml_error *error) {
    VkDescriptorPoolSize sizes[GML_DESCRIPTOR_COUNT];
    for (gml_descriptor kind = 0; kind < GML_DESCRIPTOR_COUNT; kind++)
        sizes[kind] = (VkDescriptorPoolSize){gml_vk_descriptor_type(kind), SETS_PER_POOL * GML_MAX_SLOTS};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SETS_PER_POOL,
                                             .poolSizeCount = GML_COUNT(sizes), .pPoolSizes = sizes};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    if (!gml_vk_check(vkCreateDescriptorPool(device, &info, NULL, &pool), "create descriptors", error))
        return false;
    *GML_APPEND(&descriptors->pool_arena, descriptors->pools, descriptors->pool_count) = pool;
    return true;
}

static bool write_binding(gml_descriptors *descriptors, VkDescriptorSet set, gml_shader_binding declared, gml_view view,
                          gml_error *error) {
    VkDevice device = view.buffer->gpu->device;
    const VkDescriptorBufferInfo buffer = {view.buffer->handle, view.offset, view.bytes};
    VkDescriptorImageInfo image = {0};
    VkBufferView texels = VK_NULL_HANDLE;
    if (view.image)
        image = (VkDescriptorImageInfo){view.image->sampler, view.image->view, VK_IMAGE_LAYOUT_GENERAL};
    if (declared.descriptor == GML_TEXEL_BUFFER) {
        const VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = buffer.buffer,
                                             .format = gml_vk_format(view.format), .offset = view.offset,
                                             .range = view.bytes};
        if (!gml_vk_check(vkCreateBufferView(device, &info, NULL, &texels), "create a texel buffer", error))
            return false;
        *GML_APPEND(&descriptors->view_arena, descriptors->texel_views, descriptors->texel_view_count) = texels;
    }
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = declared.slot,
                                        .descriptorCount = 1,
                                        .descriptorType = gml_vk_descriptor_type(declared.descriptor),
                                        .pImageInfo = &image,
                                        .pBufferInfo = &buffer,
                                        .pTexelBufferView = &texels};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return true;
}

VkDescriptorSet gml_descriptors_write(gml_descriptors *descriptors, const gml_launch *launch, gml_error *error) {
    const gml_kernel *kernel = launch->kernel;
    size_t pool = descriptors->sets_used / SETS_PER_POOL;
    if (pool == descriptors->pool_count && !add_pool(descriptors, kernel->gpu->device, error))
        return VK_NULL_HANDLE;
    descriptors->sets_used++;
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              descriptors->pools[pool], 1, &kernel->set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    bool ok = gml_vk_check(vkAllocateDescriptorSets(kernel->gpu->device, &info, &set), "allocate descriptors", error);
    for (size_t i = 0; ok && i < kernel->shader->binding_count; i++) {
        gml_shader_binding declared = kernel->shader->bindings[i];
        ok = write_binding(descriptors, set, declared, launch->views[declared.slot], error);
    }
    return ok ? set : VK_NULL_HANDLE;
}

void gml_descriptors_reset(gml_descriptors *descriptors, gml_gpu *gpu) {
    for (size_t i = 0; i * SETS_PER_POOL < descriptors->sets_used; i++)
        vkResetDescriptorPool(gpu->device, descriptors->pools[i], 0);
    while (descriptors->texel_view_count)
        vkDestroyBufferView(gpu->device, descriptors->texel_views[--descriptors->texel_view_count], NULL);
    gml_arena_free(&descriptors->view_arena);
    descriptors->sets_used = 0;
}

void gml_descriptors_destroy(gml_descriptors *descriptors, gml_gpu *gpu) {
    gml_descriptors_reset(descriptors, gpu);
    for (size_t i = 0; i < descriptors->pool_count; i++)
        vkDestroyDescriptorPool(gpu->device, descriptors->pools[i], NULL);
    gml_arena_free(&descriptors->pool_arena);
}
