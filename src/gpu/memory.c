#include "gpu/internal.h"

#include <stdlib.h>

static bool has_addresses(const gml_gpu *gpu) { return gpu->adapter->facts.has[GML_FEATURE_BUFFER_ADDRESS]; }

bool gml_vk_allocate(gml_gpu *gpu, VkMemoryRequirements needs, gml_placement placement, VkDeviceMemory *memory,
                     gml_error *error) {
    /* Not every type serves every resource: Intel keeps its compressed memory for images. */
    const uint32_t type = gml_adapter_memory_type(gpu->adapter, placement, needs.memoryTypeBits);
    if (type == GML_NO_INDEX)
        return GML_UNSUPPORTED(error, "the device has no %s memory", gml_placement_name(placement));
    const VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                   .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, has_addresses(gpu) ? &addressable : NULL,
                                       needs.size, type};
    gml_label doing =
        gml_label_format("allocate %s of %s memory", gml_format_size(needs.size).text, gml_placement_name(placement));
    return gml_vk_check(vkAllocateMemory(gpu->device, &info, NULL, memory), doing.text, error);
}

static bool create_handle(gml_buffer *buffer, uint64_t bytes, VkMemoryRequirements *needs, gml_error *error) {
    gml_gpu *gpu = buffer->gpu;
    const VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT |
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
    if (!create_handle(buffer, bytes, &needs, error) ||
        !gml_vk_allocate(gpu, needs, placement, &buffer->memory, error) ||
        !bind_memory(buffer, buffer->memory, 0, error))
        return false;
    const uint32_t type = gml_adapter_memory_type(gpu->adapter, placement, needs.memoryTypeBits);
    buffer->coherent = gpu->adapter->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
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
