/* Images: their memory, the views through which shaders see them, and copies of their mips. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

#define VULKAN_FORMAT(name, glsl, vulkan, ...) VK_FORMAT_##vulkan,

VkFormat gml_vk_format(gml_format format) {
    static const VkFormat formats[] = {GML_FORMATS(VULKAN_FORMAT)};
    return formats[format];
}

VkFormatProperties gml_format_abilities(const gml_gpu *gpu, gml_format format) {
    VkFormatProperties abilities;
    vkGetPhysicalDeviceFormatProperties(gpu->adapter->handle, gml_vk_format(format), &abilities);
    return abilities;
}

static bool lacks_format(gml_format format, const char *use, gml_error *error) {
    return GML_UNSUPPORTED(error, "the device lacks %s in the format %s", use, gml_format_about(format)->name);
}

/* It allows every use that the device does, since only the shaders tell which is wanted. */
static void describe(gml_image *image, const gml_resource_desc *desc) {
    const VkFormatFeatureFlags storage = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    gml_format stored = gml_storage_format(desc->format);
    image->format = desc->format;
    image->sampler = gml_sampler_of(desc->filtered, desc->blends_mips, desc->border);
    image->abilities = (gml_format_abilities(image->gpu, desc->format).optimalTilingFeatures & ~storage) |
                       (gml_format_abilities(image->gpu, stored).optimalTilingFeatures & storage);
    VkImageCreateInfo *info = &image->info;
    *info = (VkImageCreateInfo){VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_1D + gml_image_dimensions(desc->extent) - 1,
                                .format = gml_vk_format(desc->format),
                                .extent = {desc->extent[0], GML_MAX(desc->extent[1], 1), GML_MAX(desc->extent[2], 1)},
                                .mipLevels = GML_MAX(desc->mips, 1),
                                .arrayLayers = GML_MAX(desc->layers, 1),
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (image->abilities & storage)
        info->usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (image->abilities & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
        info->usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (stored != desc->format)
        info->flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    if (gml_can_be_cube(desc->extent, desc->layers))
        info->flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
}

static bool is_supported(const gml_image *image, const gml_resource_desc *desc, gml_error *error) {
    const gml_adapter *adapter = image->gpu->adapter;
    const VkImageCreateInfo *info = &image->info;
    const VkExtent3D extent = info->extent;
    VkImageFormatProperties most;
    if (!(image->abilities & VK_FORMAT_FEATURE_TRANSFER_DST_BIT) ||
        vkGetPhysicalDeviceImageFormatProperties(adapter->handle, gml_vk_format(gml_storage_format(desc->format)),
                                                 info->imageType, info->tiling, info->usage, info->flags,
                                                 &most) != VK_SUCCESS)
        return lacks_format(desc->format, "such images", error);
    uint32_t limit =
        GML_MIN(most.maxExtent.width, desc->extent[2] ? adapter->facts.max_image_3d : adapter->facts.max_image_2d);
    if (extent.width > limit || extent.height > limit || extent.depth > limit)
        return GML_UNSUPPORTED(error, "%s is past the device's limit of %u texels a side", desc->name, limit);
    if (info->arrayLayers > most.maxArrayLayers || info->mipLevels > most.maxMipLevels)
        return GML_UNSUPPORTED(error, "%s is past the device's limit of %u layers and %u mips", desc->name,
                               most.maxArrayLayers, most.maxMipLevels);
    if (gml_image_texels(desc->extent, desc->layers) * gml_format_bytes(desc->format) != desc->bytes)
        return GML_FAIL(error, "the extent and format of %s do not give its size", desc->name);
    if ((desc->filtered || desc->blends_mips) &&
        !(image->abilities & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        return GML_UNSUPPORTED(error, "the device cannot filter the format of %s", desc->name);
    return true;
}

static bool build(gml_image *image, gml_error *error) {
    VkDevice device = image->gpu->device;
    if (!gml_vk_check(vkCreateImage(device, &image->info, NULL, &image->handle), "create an image", error))
        return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image->handle, &needs);
    return gml_vk_allocate(image->gpu, needs, GML_DEVICE_LOCAL, &image->memory, error) &&
           gml_vk_check(vkBindImageMemory(device, image->handle, image->memory, 0), "bind memory", error);
}

gml_image *gml_image_create(gml_gpu *gpu, const gml_resource_desc *desc, gml_error *error) {
    gml_image *image = gml_allocate(1, sizeof *image);
    image->gpu = gpu;
    image->lock = gml_monitor_create();
    describe(image, desc);
    if (is_supported(image, desc, error) && build(image, error))
        return image;
    gml_image_destroy(image);
    return NULL;
}

typedef struct view_key {
    VkImageViewType type;
    VkImageUsageFlags usage;
    VkImageSubresourceRange range;
} view_key;

struct gml_known_view {
    view_key key;
    VkImageView handle;
};

void gml_image_destroy(gml_image *image) {
    if (!image)
        return;
    VkDevice device = image->gpu->device;
    for (size_t i = 0; i < image->view_count; i++)
        vkDestroyImageView(device, image->views[i].handle, NULL);
    vkDestroyImage(device, image->handle, NULL);
    vkFreeMemory(device, image->memory, NULL);
    gml_monitor_destroy(image->lock);
    gml_arena_free(&image->arena);
    free(image);
}

bool gml_image_suits(const gml_image *image, const gml_shader_binding *declared, gml_error *error) {
    bool for_storage = declared->descriptor == GML_STORAGE_IMAGE;
    return image->info.usage & (for_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT) ||
           lacks_format(image->format, for_storage ? "storage images" : "sampled images", error);
}

static view_key key_of(const gml_view *view, const gml_shader_binding *declared) {
    static const VkImageViewType types[][2] = {{VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
                                               {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D}};
    const VkImageCreateInfo *info = &view->image->info;
    bool for_storage = declared->descriptor == GML_STORAGE_IMAGE;
    uint32_t mips = view->use.mips ? view->use.mips : info->mipLevels - view->mip;
    uint32_t layers = declared->is_cube ? GML_CUBE_FACES : 1;
    return (view_key){types[declared->is_cube ? 0 : declared->dimensions][declared->is_layered],
                      for_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
                      {VK_IMAGE_ASPECT_COLOR_BIT, view->mip, for_storage ? 1 : mips, view->use.first_layer,
                       declared->is_layered ? info->arrayLayers - view->use.first_layer : layers}};
}

static VkImageView find_or_create_view(gml_image *image, view_key key, gml_error *error) {
    for (size_t i = 0; i < image->view_count; i++)
        if (memcmp(&image->views[i].key, &key, sizeof key) == 0)
            return image->views[i].handle;
    gml_format format = key.usage == VK_IMAGE_USAGE_STORAGE_BIT ? gml_storage_format(image->format) : image->format;
    const VkImageViewUsageCreateInfo usage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = key.usage};
    const VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        &usage,
                                        .image = image->handle,
                                        .viewType = key.type,
                                        .format = gml_vk_format(format),
                                        .subresourceRange = key.range};
    VkImageView handle = VK_NULL_HANDLE;
    if (!gml_vk_check(vkCreateImageView(image->gpu->device, &info, NULL, &handle), "create an image view", error))
        return VK_NULL_HANDLE;
    *GML_APPEND(&image->arena, image->views, image->view_count) = (struct gml_known_view){key, handle};
    return handle;
}

VkImageView gml_image_view(const gml_view *view, const gml_shader_binding *declared, gml_error *error) {
    gml_monitor_lock(view->image->lock);
    VkImageView handle = find_or_create_view(view->image, key_of(view, declared), error);
    gml_monitor_unlock(view->image->lock);
    return handle;
}

static VkBufferImageCopy whole_mip(gml_view view) {
    const VkImageCreateInfo *info = &view.image->info;
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, view.mip, 0, info->arrayLayers},
                               .imageExtent = {gml_mip_side(info->extent.width, view.mip),
                                               gml_mip_side(info->extent.height, view.mip),
                                               gml_mip_side(info->extent.depth, view.mip)}};
}

void gml_record_image_load(gml_commands *commands, gml_view view) {
    if (!commands->recording)
        return;
    const VkImageMemoryBarrier discard = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = view.image->handle,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, view.mip, 1, 0, view.image->info.arrayLayers}};
    vkCmdPipelineBarrier(commands->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                         NULL, 0, NULL, 1, &discard);
    const VkBufferImageCopy region = whole_mip(view);
    vkCmdCopyBufferToImage(commands->handle, view.buffer->handle, view.image->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &region);
}

void gml_record_image_store(gml_commands *commands, gml_view view) {
    const VkBufferImageCopy region = whole_mip(view);
    if (commands->recording)
        vkCmdCopyImageToBuffer(commands->handle, view.image->handle, VK_IMAGE_LAYOUT_GENERAL, view.buffer->handle, 1,
                               &region);
}
