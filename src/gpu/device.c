#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

static gml_queue other_family(gml_queue family) {
    return family == GML_QUEUE_COMPUTE ? GML_QUEUE_GRAPHICS : GML_QUEUE_COMPUTE;
}

static bool open_device(gml_gpu *gpu, bool with_graphics, gml_error *error) {
    const gml_adapter *adapter = gpu->adapter;
    bool second_is_sibling = adapter->families[gpu->main_queue].queue_count > 1;
    const gml_queue family_of[GML_QUEUE_COUNT] = {gpu->main_queue,
                                                  second_is_sibling ? gpu->main_queue : other_family(gpu->main_queue),
                                                  GML_QUEUE_TRANSFER, GML_QUEUE_COMPUTE, GML_QUEUE_GRAPHICS};
    bool opens[GML_QUEUE_COUNT];
    memcpy(opens, adapter->facts.has_queue, sizeof opens);
    opens[GML_QUEUE_GRAPHICS] &= with_graphics || gpu->main_queue == GML_QUEUE_GRAPHICS || !second_is_sibling;

    const float priorities[] = {1, 1};
    VkDeviceQueueCreateInfo queues[GML_QUEUE_COUNT];
    gpu->used_family_count = 0;
    for (gml_queue family = GML_QUEUE_TRANSFER; family < GML_QUEUE_COUNT; family++) {
        if (!opens[family])
            continue;
        gpu->used_families[gpu->used_family_count] = adapter->families[family].index;
        queues[gpu->used_family_count++] = (VkDeviceQueueCreateInfo){
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = adapter->families[family].index,
            .queueCount = family == gpu->main_queue && second_is_sibling ? 2 : 1, .pQueuePriorities = priorities};
    }
    VkPhysicalDeviceFeatures2 features = adapter->features.core;
    features.features.robustBufferAccess = gpu->robust;
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     &features,
                                     .queueCreateInfoCount = gpu->used_family_count,
                                     .pQueueCreateInfos = queues,
                                     .enabledExtensionCount = adapter->features.extension_count,
                                     .ppEnabledExtensionNames = adapter->features.extensions};
    if (!gml_vk_check(vkCreateDevice(adapter->handle, &info, NULL, &gpu->device), "open the device", error))
        return false;
    for (gml_queue queue = 0; queue < GML_QUEUE_COUNT; queue++) {
        gpu->families[queue] = adapter->families[family_of[queue]];
        if (opens[queue])
            vkGetDeviceQueue(gpu->device, gpu->families[queue].index, queue == GML_QUEUE_SECOND && second_is_sibling,
                             &gpu->queues[queue]);
    }
    return true;
}

static gml_gpu *create(gml_gpu wanted, bool with_graphics, gml_error *error) {
    gml_adapter *adapter = wanted.adapter;
    gml_gpu *gpu = gml_allocate(1, sizeof *gpu);
    *gpu = wanted;
    if (!adapter->facts.has_queue[gpu->main_queue])
        gpu->main_queue = other_family(gpu->main_queue);
    if (!open_device(gpu, with_graphics, error)) {
        gml_gpu_destroy(gpu);
        return NULL;
    }
    if (adapter->facts.timestamp_bits)
        adapter->facts.timestamp_bits = gpu->families[GML_QUEUE_MAIN].timestamp_bits;
    return gpu;
}

bool gml_gpu_left_queue_closed(const gml_gpu *gpu, gml_queue queue) {
    return gpu->adapter->facts.has_queue[queue] && !gpu->queues[queue];
}

gml_gpu *gml_gpu_create(gml_vulkan *vulkan, size_t index, gml_queue main_queue, bool with_every_queue, bool robust,
                        gml_error *error) {
    gml_gpu_state *state = gml_allocate(1, sizeof *state);
    *state = (gml_gpu_state){gml_monitor_create(), .interrupted = vulkan->interrupted};
    return create((gml_gpu){&vulkan->adapters[index], .robust = robust, main_queue, .state = state}, with_every_queue,
                  error);
}

gml_gpu *gml_gpu_create_robust(gml_gpu *gpu, gml_error *error) {
    return create((gml_gpu){gpu->adapter, .robust = true, gpu->main_queue, .state = gpu->state, .shares_state = true},
                  false, error);
}

void gml_gpu_destroy(gml_gpu *gpu) {
    if (!gpu)
        return;
    if (gpu->device)
        vkDestroyDevice(gpu->device, NULL);
    if (!gpu->shares_state) {
        gml_monitor_destroy(gpu->state->lock);
        free(gpu->state);
    }
    free(gpu);
}

bool gml_gpu_may_go_on(const gml_gpu *gpu, gml_error *error) {
    return !gpu->state->interrupted || !*gpu->state->interrupted || GML_FAIL(error, "interrupted");
}

const gml_device *gml_gpu_device(const gml_gpu *gpu) { return &gpu->adapter->facts; }

gml_queue gml_gpu_main_queue(const gml_gpu *gpu) { return gpu->main_queue; }

bool gml_gpu_queue_has_stamps(const gml_gpu *gpu, gml_queue queue) { return gpu->families[queue].timestamp_bits > 0; }

/* Any other kind of device shares its cores or its power with the polling thread. */
bool gml_gpu_is_polled(const gml_gpu *gpu) { return gpu->adapter->facts.type == GML_DISCRETE; }

static bool read_flag(const gml_gpu *gpu, const bool *flag) {
    gml_monitor_lock(gpu->state->lock);
    bool value = *flag;
    gml_monitor_unlock(gpu->state->lock);
    return value;
}

bool gml_gpu_is_lost(const gml_gpu *gpu) { return read_flag(gpu, &gpu->state->lost); }

bool gml_gpu_is_hung(const gml_gpu *gpu) { return read_flag(gpu, &gpu->state->hung); }
