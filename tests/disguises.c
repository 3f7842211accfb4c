#include "disguises.h"

#include "faults.h"
#include "gpu/internal.h"

#include <stdio.h>
#include <string.h>

#define SUBSET "VK_KHR_portability_subset"

static struct {
    PFN_vkCreateInstance create_instance;
    PFN_vkEnumeratePhysicalDevices list_devices;
    PFN_vkEnumerateDeviceExtensionProperties list_extensions;
    PFN_vkGetPhysicalDeviceProperties2 properties;
    PFN_vkGetPhysicalDeviceMemoryProperties2 memory;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties families;
    PFN_vkCreateDevice create_device;
    PFN_vkGetDeviceQueue queue;
    PFN_vkCreateCommandPool create_pool;
    PFN_vkGetBufferMemoryRequirements buffer_needs;
    PFN_vkAllocateMemory allocate;
} real;

static bool lists_portable_devices;

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *callbacks, VkInstance *instance) {
    lists_portable_devices = info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    return real.create_instance(info, callbacks, instance);
}

static bool is_cpu(VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* The machine's real GPUs are left out. */
static VKAPI_ATTR VkResult VKAPI_CALL list_devices(VkInstance instance, uint32_t *count, VkPhysicalDevice *devices) {
    VkResult result = real.list_devices(instance, count, devices);
    while (*count && !is_cpu(devices[*count - 1]))
        --*count;
    if (!*count)
        return result;
    devices[0] = devices[1] = devices[*count - 1];
    *count = sabotage_wanted("gpu_after_cpu") ? 2 : 1;
    if (sabotage_wanted("portability") && !lists_portable_devices)
        *count = 0;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL list_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                                      VkExtensionProperties *extensions) {
    VkResult result = real.list_extensions(device, layer, count, extensions);
    for (uint32_t i = 0; extensions && i < *count; i++)
        if (sabotage_wanted("no_common_clock") && strstr(extensions[i].extensionName, "calibrated_timestamps"))
            extensions[i].extensionName[0] = 0;
    const char *added[] = {sabotage_wanted("portability") ? SUBSET : "",
                           sabotage_wanted("small_budget") ? "VK_EXT_memory_budget" : "",
                           sabotage_wanted("cut_down_amd") ? "VK_AMD_shader_core_properties" : "",
                           sabotage_wanted("cut_down_amd") ? "VK_AMD_shader_core_properties2" : ""};
    for (size_t i = 0; i < GML_COUNT(added); i++, ++*count)
        if (extensions)
            snprintf(extensions[*count].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s", added[i]);
    return result;
}

static void describe_amd_cores(VkBaseOutStructure *link) {
    if (link->sType == GML_DEVICE_STRUCT(SHADER_CORE_PROPERTIES_2_AMD))
        ((VkPhysicalDeviceShaderCoreProperties2AMD *)link)->activeComputeUnitCount = 84;
    if (link->sType == GML_DEVICE_STRUCT(SHADER_CORE_PROPERTIES_AMD))
        *(VkPhysicalDeviceShaderCorePropertiesAMD *)link =
            (VkPhysicalDeviceShaderCorePropertiesAMD){link->sType, link->pNext, .shaderEngineCount = 6,
                                                      .shaderArraysPerEngineCount = 2, .computeUnitsPerShaderArray = 6};
}

static VKAPI_ATTR void VKAPI_CALL properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
    static unsigned calls;
    real.properties(device, out);
    for (VkBaseOutStructure *link = out->pNext; link; link = link->pNext)
        describe_amd_cores(link);
    if (++calls < 2)
        return;
    out->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    snprintf(out->properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, "Pretend GPU");
}

static VKAPI_ATTR void VKAPI_CALL memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2 *out) {
    real.memory(device, out);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget = out->pNext;
    if (budget && sabotage_wanted("small_budget"))
        budget->heapBudget[0] = 15 * GML_MIB;
    if (!sabotage_wanted("lunar_lake"))
        return;
    VkPhysicalDeviceMemoryProperties *types = &out->memoryProperties;
    types->memoryTypeCount = 2;
    types->memoryTypes[1] = types->memoryTypes[0];
    types->memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
}

static VKAPI_ATTR void VKAPI_CALL buffer_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs) {
    real.buffer_needs(device, buffer, needs);
    needs->memoryTypeBits = 1U << 1;
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *out) {
    gml_log("allocated: type %u", info->memoryTypeIndex);
    return real.allocate(device, &(VkMemoryAllocateInfo){info->sType, info->pNext, info->allocationSize}, callbacks,
                         out);
}

static VKAPI_ATTR void VKAPI_CALL families(VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties *out) {
    real.families(device, count, out);
    if (!sabotage_wanted("three_families"))
        return;
    *count = 3;
    out[1] = out[2] = out[0];
    out[1].queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    out[1].queueCount = 2;
    out[2].queueFlags = VK_QUEUE_TRANSFER_BIT;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *callbacks, VkDevice *device) {
    unsigned family_bits = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        family_bits |= 1U << info->pQueueCreateInfos[i].queueFamilyIndex;
    if (sabotage_wanted("log_devices"))
        gml_log("opened: robust %u, families %u",
                ((VkPhysicalDeviceFeatures2 *)info->pNext)->features.robustBufferAccess, family_bits);
    const char *extensions[64];
    VkDeviceCreateInfo plain = *info;
    plain.queueCreateInfoCount = 1;
    plain.pQueueCreateInfos = &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                                         .pQueuePriorities = &(float){1}};
    plain.enabledExtensionCount = 0;
    plain.ppEnabledExtensionNames = extensions;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], SUBSET) != 0)
            extensions[plain.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
    if (sabotage_wanted("portability") && plain.enabledExtensionCount == info->enabledExtensionCount)
        return VK_ERROR_INITIALIZATION_FAILED;
    return real.create_device(adapter, &plain, callbacks, device);
}

static VKAPI_ATTR void VKAPI_CALL queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *out) {
    (void)family, (void)index;
    real.queue(device, 0, 0, out);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *callbacks, VkCommandPool *pool) {
    return real.create_pool(device, &(VkCommandPoolCreateInfo){info->sType, .flags = info->flags}, callbacks, pool);
}

void install_disguises(void) {
    if (!real.create_instance) {
        WRAP(vkCreateInstance, create_instance, create_instance);
        return;
    }
    WRAP(vkEnumeratePhysicalDevices, list_devices, list_devices);
    WRAP(vkEnumerateDeviceExtensionProperties, list_extensions, list_extensions);
    WRAP(vkGetPhysicalDeviceProperties2, properties, properties);
    WRAP(vkGetPhysicalDeviceMemoryProperties2, memory, memory);
    WRAP(vkGetPhysicalDeviceQueueFamilyProperties, families, families);
    WRAP(vkCreateDevice, create_device, create_device);
    WRAP(vkGetDeviceQueue, queue, queue);
    WRAP(vkCreateCommandPool, create_pool, create_pool);
    if (sabotage_wanted("lunar_lake")) {
        WRAP(vkGetBufferMemoryRequirements, buffer_needs, buffer_needs);
        WRAP(vkAllocateMemory, allocate, allocate);
    }
}
