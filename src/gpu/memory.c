#include "gpu/internal.h"

#include <stdlib.h>

#define VULKAN_FORMAT(name, glsl, vulkan, ...) VK_FORMAT_##vulkan,

VkFormat gml_vk_format(gml_format format) {
    static const VkFormat formats[] = {GML_FORMATS(VULKAN_FORMAT)};
    return formats[format];
}

static bool has_addresses(const gml_gpu *gpu) { return gpu->adapter->facts.has[GML_FEATURE_BUFFER_ADDRESS]; }

static VkMemoryPropertyFlags type_flags(const gml_gpu *gpu, uint32_t type) {
    return gpu->adapter->memory.memoryTypes[type].propertyFlags;
}

static bool allocate(gml_gpu *gpu, VkMemoryRequirements needs, gml_placement placement, VkDeviceMemory *memory,
                     gml_error *error) {
    /* Drivers list twins of a type for different kinds of resource. */
    uint32_t preferred = gpu->adapter->memory_type[placement];
    for (uint32_t type = preferred; type < gpu->adapter->memory.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits & (1U << type)) || type_flags(gpu, type) != type_flags(gpu, preferred))
            continue;
        const VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           has_addresses(gpu) ? &addressable : NULL, needs.size, type};
        gml_label doing = gml_label_format("allocate %s of %s memory", gml_format_size(needs.size).text,
                                           gml_placement_name(placement));
        return gml_vk_check(vkAllocateMemory(gpu->device, &info, NULL, memory), doing.text, error);
    }
    return GML_UNSUPPORTED(error, "the device has no %s memory", gml_placement_name(placement));
}

static bool create_handle(gml_buffer *buffer, uint64_t bytes, VkMemoryRequirements *needs, gml_error *error) {
    gml_gpu *gpu = buffer->gpu;
    const VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (has_addresses(gpu) ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
        .sharingMode = gpu->used_family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = gpu->used_family_count,
        .pQueueFamilyIndices = gpu->used_families};
    if (!gml_vk_check(vkCreateBuffer(gpu->device, &info, NULL, &buffer->handle), "create a buffer", error))
        return false;
    vkGetBufferMemoryRequirements(gpu->device, buffer->handle, needs);
    return true;
}

static bool bind_memory(const gml_buffer *buffer, VkDeviceMemory memory, uint64_t offset, gml_error *error) {
    return gml_vk_check(vkBindBufferMemory(buffer->gpu->device, buffer->handle, memory, offset), "bind memory", error);
}

static bool build_buffer(gml_buffer *buffer, uint64_t bytes, gml_placement placement, gml_error *error) {
    gml_gpu *gpu = buffer->gpu;
    VkMemoryRequirements needs;
    if (!create_handle(buffer, bytes, &needs, error) || !allocate(gpu, needs, placement, &buffer->memory, error) ||
        !bind_memory(buffer, buffer->memory, 0, error))
        return false;
    buffer->coherent = type_flags(gpu, gpu->adapter->memory_type[placement]) & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return placement == GML_DEVICE_LOCAL ||
           gml_vk_check(vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped), "map memory",
                        error);
}

gml_buffer *gml_buffer_create(gml_gpu *gpu, uint64_t bytes, gml_placement placement, gml_error *error) {
    gml_buffer *buffer = gml_allocate(1, sizeof *buffer);
    buffer->gpu = gpu;
    if (build_buffer(buffer, bytes, placement, error))
        return buffer;
    gml_buffer_destroy(buffer);
    return NULL;
}

/* Buffers of one usage take the same memory types and alignment. */
gml_buffer *gml_buffer_create_within(const gml_buffer *whole, uint64_t offset, uint64_t bytes, gml_error *error) {
    gml_buffer *part = gml_allocate(1, sizeof *part);
    part->gpu = whole->gpu;
    VkMemoryRequirements needs;
    if (create_handle(part, bytes, &needs, error) && bind_memory(part, whole->memory, offset, error))
        return part;
    gml_buffer_destroy(part);
    return NULL;
}

void gml_buffer_destroy(gml_buffer *buffer) {
    if (!buffer)
        return;
    vkDestroyBuffer(buffer->gpu->device, buffer->handle, NULL);
    vkFreeMemory(buffer->gpu->device, buffer->memory, NULL);
    free(buffer);
}

void *gml_buffer_mapped(const gml_buffer *buffer) { return buffer->mapped; }

uint64_t gml_buffer_address(const gml_buffer *buffer) {
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer->handle};
    return vkGetBufferDeviceAddressKHR(buffer->gpu->device, &info);
}

/* The whole allocation, so no range needs rounding to nonCoherentAtomSize. A failure shows as a wrong result. */
static void synchronise(const gml_buffer *buffer, PFN_vkFlushMappedMemoryRanges call) {
    const VkMappedMemoryRange whole = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, buffer->memory, 0, VK_WHOLE_SIZE};
    if (!buffer->coherent)
        call(buffer->gpu->device, 1, &whole);
}

void gml_buffer_invalidate(const gml_buffer *buffer) { synchronise(buffer, vkInvalidateMappedMemoryRanges); }

void gml_buffer_flush(const gml_buffer *buffer) { synchronise(buffer, vkFlushMappedMemoryRanges); }

static bool image_is_supported(const gml_image *image, const gml_resource_desc *desc, gml_error *error) {
    const gml_adapter *adapter = image->gpu->adapter;
    const VkExtent3D extent = image->extent;
    uint32_t limit = desc->extent[2] ? adapter->facts.max_image_3d : adapter->facts.max_image_2d;
    if (extent.width > limit || extent.height > limit || extent.depth > limit)
        return GML_UNSUPPORTED(error, "%s is past the device's limit of %u texels a side", desc->name, limit);
    if ((uint64_t)extent.width * extent.height * extent.depth * gml_format_bytes(desc->format) != desc->bytes)
        return GML_FAIL(error, "the extent and format of %s do not give its size", desc->name);
    VkFormatProperties abilities;
    vkGetPhysicalDeviceFormatProperties(adapter->handle, gml_vk_format(desc->format), &abilities);
    const VkFormatFeatureFlags needed = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    if ((abilities.optimalTilingFeatures & needed) != needed)
        return GML_UNSUPPORTED(error, "the device lacks images in the format %s", gml_format_about(desc->format)->name);
    if (desc->filtered && !(abilities.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        return GML_UNSUPPORTED(error, "the device cannot filter the format of %s", desc->name);
    return true;
}

static bool build_sampler(gml_image *image, const gml_resource_desc *desc, gml_error *error) {
    static const VkSamplerAddressMode modes[] = {[GML_BORDER_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                 [GML_BORDER_WRAP] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 [GML_BORDER_ZERO] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    VkFilter filter = desc->filtered ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    bool integer = !gml_format_about(desc->format)->seen_as_floats;
    const VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .magFilter = filter,
                                      .minFilter = filter,
                                      .addressModeU = modes[desc->border],
                                      .addressModeV = modes[desc->border],
                                      .addressModeW = modes[desc->border],
                                      .borderColor = integer ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                             : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
    return gml_vk_check(vkCreateSampler(image->gpu->device, &info, NULL, &image->sampler), "create a sampler", error);
}

static bool build_image(gml_image *image, const gml_resource_desc *desc, gml_error *error) {
    VkDevice device = image->gpu->device;
    const VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = desc->extent[2] ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                                    .format = gml_vk_format(desc->format),
                                    .extent = image->extent,
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (!gml_vk_check(vkCreateImage(device, &info, NULL, &image->handle), "create an image", error))
        return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image->handle, &needs);
    const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image->handle,
                                        .viewType = desc->extent[2] ? VK_IMAGE_VIEW_TYPE_3D : VK_IMAGE_VIEW_TYPE_2D,
                                        .format = info.format,
                                        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    return allocate(image->gpu, needs, GML_DEVICE_LOCAL, &image->memory, error) &&
           gml_vk_check(vkBindImageMemory(device, image->handle, image->memory, 0), "bind memory", error) &&
           gml_vk_check(vkCreateImageView(device, &view, NULL, &image->view), "create an image view", error);
}

gml_image *gml_image_create(gml_gpu *gpu, const gml_resource_desc *desc, gml_error *error) {
    gml_image *image = gml_allocate(1, sizeof *image);
    image->gpu = gpu;
    image->extent = (VkExtent3D){desc->extent[0], GML_MAX(desc->extent[1], 1), GML_MAX(desc->extent[2], 1)};
    if (image_is_supported(image, desc, error) && build_image(image, desc, error) && build_sampler(image, desc, error))
        return image;
    gml_image_destroy(image);
    return NULL;
}

void gml_image_destroy(gml_image *image) {
    if (!image)
        return;
    VkDevice device = image->gpu->device;
    vkDestroySampler(device, image->sampler, NULL);
    vkDestroyImageView(device, image->view, NULL);
    vkDestroyImage(device, image->handle, NULL);
    vkFreeMemory(device, image->memory, NULL);
    free(image);
}
