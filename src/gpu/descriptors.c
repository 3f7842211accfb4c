/* Binds a launch's views as the shader declares them. */
#include "gpu/internal.h"

#define SETS_PER_POOL 64
#define DESCRIPTORS_PER_POOL (2 * GML_MAX_ELEMENTS) /* of each kind */

VkDescriptorType gml_vk_descriptor_type(gml_descriptor descriptor) {
    static const VkDescriptorType types[] = {[GML_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                             [GML_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                             [GML_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                             [GML_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
                                             [GML_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                                             [GML_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                             [GML_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                             [GML_IMAGE_WITHOUT_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE};
    return types[descriptor];
}

static bool is_texel_buffer(gml_descriptor descriptor) {
    return descriptor == GML_TEXEL_BUFFER || descriptor == GML_STORAGE_TEXEL_BUFFER;
}

static bool texel_buffer_suits(const gml_gpu *gpu, bool for_storage, const gml_view *view, gml_error *error) {
    uint32_t limit = gml_gpu_device(gpu)->max_texel_count;
    if (view->bytes / gml_format_bytes(view->format) > limit)
        return GML_UNSUPPORTED(error, "a texel buffer of %s is past the device's limit of %u texels",
                               gml_format_size(view->bytes).text, limit);
    return gml_format_abilities(gpu, view->format).bufferFeatures &
               (for_storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                            : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT) ||
           GML_UNSUPPORTED(error, "the device lacks %stexel buffers in the format %s", for_storage ? "storage " : "",
                           gml_format_about(view->format)->name);
}

static bool view_suits(const gml_gpu *gpu, const gml_shader_binding *declared, const gml_view *view, gml_error *error) {
    const gml_device *device = gml_gpu_device(gpu);
    bool image = gml_is_image_descriptor(declared->descriptor);
    if (declared->descriptor == GML_SAMPLER)
        return true;
    if (!view->buffer || image != (view->image != NULL))
        return GML_FAIL(error, "the shader declares %s at binding %u, where the workload has none",
                        image ? "an image" : "a buffer", declared->binding);
    if (declared->descriptor == GML_UNIFORM_BUFFER && view->bytes > device->max_uniform_bytes)
        return GML_UNSUPPORTED(error, "a uniform buffer of %s is past the device's limit of %s",
                               gml_format_size(view->bytes).text, gml_format_size(device->max_uniform_bytes).text);
    if (is_texel_buffer(declared->descriptor))
        return texel_buffer_suits(gpu, declared->descriptor == GML_STORAGE_TEXEL_BUFFER, view, error);
    return !image || gml_image_suits(view->image, declared, error);
}

bool gml_launch_check(const gml_launch *launch, gml_error *error) {
    const gml_shader *shader = launch->kernel->shader;
    for (size_t i = 0; i < shader->binding_count; i++)
        for (uint32_t element = 0; element < gml_descriptor_count(&shader->bindings[i]); element++)
            if (!view_suits(launch->kernel->gpu, &shader->bindings[i],
                            gml_launch_views(launch, &shader->bindings[i]) + element, error))
                return false;
    uint32_t limit = gml_gpu_device(launch->kernel->gpu)->max_push_bytes;
    return launch->push.size <= limit ||
           GML_UNSUPPORTED(error, "%zu bytes of push constants are past the device's limit of %u", launch->push.size,
                           limit);
}

static bool add_pool(gml_descriptors *descriptors, VkDevice device, gml_error *error) {
    VkDescriptorPoolSize sizes[GML_DESCRIPTOR_COUNT];
    for (gml_descriptor kind = 0; kind < GML_DESCRIPTOR_COUNT; kind++)
        sizes[kind] = (VkDescriptorPoolSize){gml_vk_descriptor_type(kind), DESCRIPTORS_PER_POOL};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SETS_PER_POOL,
                                             .poolSizeCount = GML_COUNT(sizes), .pPoolSizes = sizes};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    if (!gml_vk_check(vkCreateDescriptorPool(device, &info, NULL, &pool), "create descriptors", error))
        return false;
    *GML_APPEND(&descriptors->pool_arena, descriptors->pools, descriptors->pool_count) = pool;
    return true;
}

static VkSampler find_or_create_sampler(gml_descriptors *descriptors, VkDevice device, gml_sampler state,
                                        bool for_integers, gml_error *error) {
    static const VkSamplerAddressMode modes[] = {[GML_BORDER_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                 [GML_BORDER_WRAP] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                 [GML_BORDER_ZERO] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                                                 [GML_BORDER_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    VkFilter filter = state & GML_SAMPLER_FILTERS ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode mode = modes[gml_sampler_border(state)];
    const VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .mipmapMode = state & GML_SAMPLER_BLENDS_MIPS ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = mode,
        .addressModeV = mode,
        .addressModeW = mode,
        .maxLod = VK_LOD_CLAMP_NONE,
        .borderColor = for_integers ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
    VkSampler *sampler = &descriptors->samplers[state][for_integers];
    if (!*sampler && !gml_vk_check(vkCreateSampler(device, &info, NULL, sampler), "create a sampler", error))
        *sampler = VK_NULL_HANDLE;
    return *sampler;
}

static VkBufferView create_texel_view(gml_descriptors *descriptors, const gml_view *view, gml_error *error) {
    const VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, .buffer = view->buffer->handle,
                                         .format = gml_vk_format(view->format), .offset = view->offset,
                                         .range = view->bytes};
    VkBufferView texels = VK_NULL_HANDLE;
    if (!gml_vk_check(vkCreateBufferView(view->buffer->gpu->device, &info, NULL, &texels), "create a texel buffer",
                      error))
        return VK_NULL_HANDLE;
    return *GML_APPEND(&descriptors->view_arena, descriptors->texel_views, descriptors->texel_view_count) = texels;
}

static bool write_element(gml_descriptors *descriptors, VkDescriptorSet set, const gml_launch *launch,
                          const gml_shader_binding *declared, uint32_t element, gml_error *error) {
    VkDevice device = launch->kernel->gpu->device;
    const gml_view *view = gml_launch_views(launch, declared) + element;
    gml_descriptor kind = declared->descriptor;
    const VkDescriptorBufferInfo buffer = {view->buffer ? view->buffer->handle : VK_NULL_HANDLE, view->offset,
                                           view->bytes};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    bool ok = true;
    if (kind == GML_SAMPLER || kind == GML_SAMPLED_IMAGE) {
        bool is_combined = kind == GML_SAMPLED_IMAGE;
        image.sampler =
            find_or_create_sampler(descriptors, device, is_combined ? view->image->sampler : view->use.sampler,
                                   is_combined && declared->texel_kind != 'f', error);
        ok = image.sampler != VK_NULL_HANDLE;
    }
    if (ok && gml_is_image_descriptor(kind))
        ok = (image.imageView = gml_image_view(view, declared, error)) != VK_NULL_HANDLE;
    if (view->buffer && is_texel_buffer(kind))
        ok = (texels = create_texel_view(descriptors, view, error)) != VK_NULL_HANDLE;
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = declared->slot,
                                        .dstArrayElement = element,
                                        .descriptorCount = 1,
                                        .descriptorType = gml_vk_descriptor_type(kind),
                                        .pImageInfo = &image,
                                        .pBufferInfo = &buffer,
                                        .pTexelBufferView = &texels};
    if (ok)
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return ok;
}

static bool make_room(gml_descriptors *descriptors, const gml_kernel *kernel, gml_error *error) {
    size_t needed = kernel->shader->binding_count + kernel->shader->element_count;
    if (!descriptors->sets_left || descriptors->descriptors_left < needed) {
        if (descriptors->pools_used == descriptors->pool_count && !add_pool(descriptors, kernel->gpu->device, error))
            return false;
        descriptors->pools_used++;
        descriptors->sets_left = SETS_PER_POOL;
        descriptors->descriptors_left = (size_t)DESCRIPTORS_PER_POOL;
    }
    descriptors->sets_left--;
    descriptors->descriptors_left -= needed;
    return true;
}

VkDescriptorSet gml_descriptors_write(gml_descriptors *descriptors, const gml_launch *launch, gml_error *error) {
    const gml_kernel *kernel = launch->kernel;
    if (!make_room(descriptors, kernel, error))
        return VK_NULL_HANDLE;
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              descriptors->pools[descriptors->pools_used - 1], 1, &kernel->set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    bool ok = gml_vk_check(vkAllocateDescriptorSets(kernel->gpu->device, &info, &set), "allocate descriptors", error);
    for (size_t i = 0; i < kernel->shader->binding_count; i++) {
        const gml_shader_binding *declared = &kernel->shader->bindings[i];
        for (uint32_t element = 0; ok && element < gml_descriptor_count(declared); element++)
            ok = write_element(descriptors, set, launch, declared, element, error);
    }
    return ok ? set : VK_NULL_HANDLE;
}

void gml_descriptors_reset(gml_descriptors *descriptors, gml_gpu *gpu) {
    while (descriptors->pools_used)
        vkResetDescriptorPool(gpu->device, descriptors->pools[--descriptors->pools_used], 0);
    while (descriptors->texel_view_count)
        vkDestroyBufferView(gpu->device, descriptors->texel_views[--descriptors->texel_view_count], NULL);
    gml_arena_free(&descriptors->view_arena);
    descriptors->sets_left = 0;
}

void gml_descriptors_destroy(gml_descriptors *descriptors, gml_gpu *gpu) {
    gml_descriptors_reset(descriptors, gpu);
    for (size_t i = 0; i < descriptors->pool_count; i++)
        vkDestroyDescriptorPool(gpu->device, descriptors->pools[i], NULL);
    for (size_t i = 0; i < 2 * GML_SAMPLER_COUNT; i++)
        vkDestroySampler(gpu->device, descriptors->samplers[i / 2][i % 2], NULL);
    gml_arena_free(&descriptors->pool_arena);
}
