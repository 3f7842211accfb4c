#include "faults.h"

#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

bool sabotage_wanted(const char *fault) {
    const char *list = getenv("GML_SABOTAGE");
    const char *at = list ? strstr(list, fault) : NULL;
    return at && (at[strlen(fault)] == ',' || !at[strlen(fault)]);
}

static struct {
    PFN_vkAllocateMemory allocate;
    PFN_vkFreeMemory free;
    PFN_vkBindBufferMemory bind;
    PFN_vkMapMemory map;
    PFN_vkCreateDevice create_device;
    PFN_vkQueueSubmit submit;
    PFN_vkWaitForFences wait;
    PFN_vkGetQueryPoolResults stamps;
} real;

static bool strikes(const char *fault) {
    static unsigned long calls;
    const char *nth = getenv("GML_NTH");
    if (!nth || !sabotage_wanted(fault) || ++calls != strtoul(nth, NULL, 10))
        return false;
    gml_log("sabotage: %s", fault);
    return true;
}

/* The host's cache, as a copy of the whole allocation. */
typedef struct shadow {
    VkDeviceMemory memory;
    size_t bytes;
    void *device, *host;
} shadow;
static shadow shadows[4096];

static shadow *shadow_of(VkDeviceMemory memory) {
    for (size_t i = 0; i < GML_COUNT(shadows); i++)
        if (shadows[i].memory == memory)
            return &shadows[i];
    abort();
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    VkResult result =
        strikes("fail_allocation") ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real.allocate(device, info, callbacks, memory);
    if (result == VK_SUCCESS)
        *shadow_of(VK_NULL_HANDLE) = (shadow){*memory, info->allocationSize};
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice device, VkDeviceMemory memory,
                                              const VkAllocationCallbacks *callbacks) {
    free(shadow_of(memory)->host);
    *shadow_of(memory) = (shadow){0};
    real.free(device, memory, callbacks);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                           VkDeviceSize offset) {
    gml_log("bound: at %llu of %zu bytes", (unsigned long long)offset, shadow_of(memory)->bytes);
    return real.bind(device, buffer, memory, offset);
}

static VKAPI_ATTR VkResult VKAPI_CALL map_shadow(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                                 VkDeviceSize size, VkMemoryMapFlags flags, void **mapped) {
    shadow *copy = shadow_of(memory);
    *mapped = copy->host = gml_allocate(copy->bytes, 1);
    return real.map(device, memory, offset, size, flags, &copy->device);
}

static VKAPI_ATTR VkResult VKAPI_CALL flush(VkDevice device, uint32_t count, const VkMappedMemoryRange *range) {
    (void)device, (void)count;
    const shadow *copy = shadow_of(range->memory);
    memcpy(copy->device, copy->host, copy->bytes);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL invalidate(VkDevice device, uint32_t count, const VkMappedMemoryRange *range) {
    (void)device, (void)count;
    const shadow *copy = shadow_of(range->memory);
    memcpy(copy->host, copy->device, copy->bytes);
    return VK_SUCCESS;
}

static bool lost;

void lose_the_device(void) { lost = true; }

static VKAPI_ATTR VkResult VKAPI_CALL recover(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                              const VkAllocationCallbacks *callbacks, VkDevice *device) {
    lost = false;
    return real.create_device(adapter, info, callbacks, device);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    if (lost)
        return VK_ERROR_DEVICE_LOST;
    count = sabotage_wanted("executes_nothing") ? 0 : count;
    return strikes("fail_submission") ? VK_ERROR_OUT_OF_HOST_MEMORY : real.submit(queue, count, info, fence);
}

static VKAPI_ATTR void VKAPI_CALL never_destroy(VkDevice device, const VkAllocationCallbacks *callbacks) {
    (void)device, (void)callbacks;
    gml_log("sabotage: this would never return");
    abort();
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                               uint64_t timeout) {
    VkResult result = real.wait(device, count, fences, all, timeout);
    lost |= strikes("lose_device");
    static bool hung;
    hung |= strikes("hang");
    if (!hung)
        return lost ? VK_ERROR_DEVICE_LOST : result;
    vkDestroyDevice = never_destroy;
    return VK_TIMEOUT;
}

static VKAPI_ATTR VkResult VKAPI_CALL read_stamps(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                                  size_t bytes, void *data, VkDeviceSize stride,
                                                  VkQueryResultFlags flags) {
    VkResult result = real.stamps(device, pool, first, count, bytes, data, stride, flags);
    uint64_t *stamps = data;
    uint64_t start = stamps[0];
    static unsigned long readings;
    const char *good = getenv("GML_GOOD_STAMPS");
    if (good && ++readings <= strtoul(good, NULL, 10))
        return result;
    for (uint32_t i = 0; i < count; i++) {
        if (sabotage_wanted("stamps_deferred") || (i > 0 && sabotage_wanted("stamps_end_encoder")))
            stamps[i] = stamps[count - 1] - 100 * (count - 1 - i);
        if (sabotage_wanted("stamps_36_bits"))
            stamps[i] = (stamps[i] - start - 1) & ((1ULL << 36) - 1);
        if (sabotage_wanted("stamps_zero"))
            stamps[i] = 0;
        if (sabotage_wanted("stamps_wrong_unit"))
            stamps[i] /= 42;
    }
    return result;
}

void install_driver_faults(gml_device *device) {
    gml_adapter *adapter = (gml_adapter *)((char *)device - offsetof(gml_adapter, facts));
    WRAP(vkAllocateMemory, allocate, allocate);
    WRAP(vkFreeMemory, free, free_memory);
    if (sabotage_wanted("log_places"))
        WRAP(vkBindBufferMemory, bind, bind);
    if (sabotage_wanted("lose_by_axis"))
        WRAP(vkCreateDevice, create_device, recover);
    WRAP(vkQueueSubmit, submit, submit);
    WRAP(vkWaitForFences, wait, wait_for);
    WRAP(vkGetQueryPoolResults, stamps, read_stamps);
    for (size_t i = 0; i < GML_QUEUE_COUNT && sabotage_wanted("stamps_36_bits"); i++)
        adapter->families[i].timestamp_bits = 36;
    if (!sabotage_wanted("non_coherent"))
        return;
    for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++)
        adapter->memory.memoryTypes[i].propertyFlags &= ~(VkMemoryPropertyFlags)VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    WRAP(vkMapMemory, map, map_shadow);
    vkFlushMappedMemoryRanges = flush;
    vkInvalidateMappedMemoryRanges = invalidate;
}
