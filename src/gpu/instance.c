#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

#define DRIVER_ADVICE                                                                                                  \
    "Install your GPU's Vulkan driver, or Mesa's lavapipe to run on the CPU (Debian: libvulkan1, mesa-vulkan-drivers)"

#define NAMED(result)                                                                                                  \
    { result, #result }

static gml_label result_name(VkResult result) {
    static const struct {
        VkResult result;
        const char *name;
    } names[] = {NAMED(VK_NOT_READY),
                 NAMED(VK_ERROR_INITIALIZATION_FAILED),
                 NAMED(VK_ERROR_MEMORY_MAP_FAILED),
                 NAMED(VK_ERROR_LAYER_NOT_PRESENT),
                 NAMED(VK_ERROR_EXTENSION_NOT_PRESENT),
                 NAMED(VK_ERROR_FEATURE_NOT_PRESENT),
                 NAMED(VK_ERROR_INCOMPATIBLE_DRIVER),
                 NAMED(VK_ERROR_TOO_MANY_OBJECTS),
                 NAMED(VK_ERROR_FORMAT_NOT_SUPPORTED),
                 NAMED(VK_ERROR_FRAGMENTED_POOL),
                 NAMED(VK_ERROR_UNKNOWN),
                 NAMED(VK_ERROR_OUT_OF_POOL_MEMORY),
                 NAMED(VK_ERROR_INVALID_EXTERNAL_HANDLE),
                 NAMED(VK_ERROR_FRAGMENTATION),
                 NAMED(VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS),
                 NAMED(VK_PIPELINE_COMPILE_REQUIRED),
                 NAMED(VK_ERROR_VALIDATION_FAILED_EXT),
                 NAMED(VK_ERROR_INVALID_SHADER_NV),
                 NAMED(VK_ERROR_NOT_PERMITTED_KHR)};
    for (size_t i = 0; i < GML_COUNT(names); i++)
        if (names[i].result == result)
            return gml_label_format("%s", names[i].name);
    return gml_label_format("Vulkan error %d", result);
}

bool gml_vk_check(VkResult result, const char *doing, gml_error *error) {
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE: return true;
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return GML_UNSUPPORTED(error, "cannot %s: out of device memory (VK_ERROR_OUT_OF_DEVICE_MEMORY)", doing);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return GML_UNSUPPORTED(error, "cannot %s: out of host memory (VK_ERROR_OUT_OF_HOST_MEMORY)", doing);
    case VK_ERROR_DEVICE_LOST: return GML_FAIL(error, "cannot %s: the device was lost (VK_ERROR_DEVICE_LOST)", doing);
    case VK_TIMEOUT: return GML_FAIL(error, "cannot %s: the device does not answer", doing);
    default: return GML_FAIL(error, "cannot %s: %s", doing, result_name(result).text);
    }
}

static VKAPI_ATTR VkBool32 VKAPI_CALL note_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT type,
                                                   const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
    (void)severity, (void)type;
    gml_vulkan *vulkan = context;
    gml_log("validation: %s", data->pMessage);
    gml_monitor_lock(vulkan->lock);
    if (!vulkan->validation_error.text[0])
        gml_error_set(&vulkan->validation_error, false, "%s", data->pMessage);
    gml_monitor_unlock(vulkan->lock);
    return VK_FALSE;
}

bool gml_vulkan_take_validation_error(gml_vulkan *vulkan, gml_error *error) {
    gml_monitor_lock(vulkan->lock);
    bool found = vulkan->validation_error.text[0];
    if (found)
        *error = vulkan->validation_error;
    vulkan->validation_error.text[0] = 0;
    gml_monitor_unlock(vulkan->lock);
    return found;
}

static bool has_instance_extension(const char *name) {
    VkExtensionProperties extensions[128];
    uint32_t count = GML_COUNT(extensions);
    if (vkEnumerateInstanceExtensionProperties(NULL, &count, extensions) < 0)
        return false;
    while (count && strcmp(extensions[count - 1].extensionName, name) != 0)
        count--;
    return count > 0;
}

static bool create_instance(gml_vulkan *vulkan, const gml_vulkan_desc *desc, gml_error *error) {
    if (volkInitialize() != VK_SUCCESS || volkGetInstanceVersion() < VK_API_VERSION_1_1)
        return GML_FAIL(error, "no Vulkan 1.1 loader was found. " DRIVER_ADVICE);
    if (desc->after_loading)
        desc->after_loading();
    const char *extensions[3];
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const VkValidationFeatureEnableEXT synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                            .enabledValidationFeatureCount = 1,
                                            .pEnabledValidationFeatures = &synchronisation};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "gpu-memory-layout",
                                           .apiVersion = VK_API_VERSION_1_3}; /* the most that is used; 1.1 is enough */
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application,
                                 .ppEnabledLayerNames = &layer, .ppEnabledExtensionNames = extensions};
    if (has_instance_extension(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) { /* or MoltenVK is not listed */
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    if (desc->validation || (desc->labels && has_instance_extension(VK_EXT_DEBUG_UTILS_EXTENSION_NAME)))
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (desc->validation) {
        extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
        info.enabledLayerCount = 1;
        info.pNext = &checks;
    }
    VkResult result = vkCreateInstance(&info, NULL, &vulkan->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return GML_FAIL(error, "--validation needs the Khronos validation layers (Debian: vulkan-validationlayers; "
                               "elsewhere the Vulkan SDK)");
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return GML_FAIL(error, "no Vulkan driver was found. " DRIVER_ADVICE);
    if (!gml_vk_check(result, "start Vulkan", error))
        return false;
    volkLoadInstance(vulkan->instance);
    if (desc->after_loading)
        desc->after_loading();
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                          .messageSeverity =
                                                              VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                          .pfnUserCallback = note_message, .pUserData = vulkan};
    return !desc->validation ||
           gml_vk_check(vkCreateDebugUtilsMessengerEXT(vulkan->instance, &messenger, NULL, &vulkan->messenger),
                        "listen to the validation layers", error);
}

static bool find_adapters(gml_vulkan *vulkan, gml_error *error) {
    VkPhysicalDevice handles[64];
    uint32_t count = GML_COUNT(handles);
    if (vkEnumeratePhysicalDevices(vulkan->instance, &count, handles) < 0)
        count = 0;
    vulkan->adapters = gml_allocate(count, sizeof *vulkan->adapters);
    for (uint32_t i = 0; i < count; i++)
        vulkan->adapter_count += gml_adapter_query(&vulkan->adapters[vulkan->adapter_count], handles[i]);
    return vulkan->adapter_count > 0 || GML_FAIL(error, "no Vulkan driver offers a 1.1 compute device. " DRIVER_ADVICE);
}

gml_vulkan *gml_vulkan_create(const gml_vulkan_desc *desc, gml_error *error) {
    gml_vulkan *vulkan = gml_allocate(1, sizeof *vulkan);
    vulkan->lock = gml_monitor_create();
    vulkan->interrupted = desc->interrupted;
    if (create_instance(vulkan, desc, error) && find_adapters(vulkan, error))
        return vulkan;
    gml_vulkan_destroy(vulkan);
    return NULL;
}

void gml_vulkan_destroy(gml_vulkan *vulkan) {
    if (!vulkan)
        return;
    if (vulkan->messenger)
        vkDestroyDebugUtilsMessengerEXT(vulkan->instance, vulkan->messenger, NULL);
    if (vulkan->instance)
        vkDestroyInstance(vulkan->instance, NULL);
    gml_monitor_destroy(vulkan->lock);
    free(vulkan->adapters);
    free(vulkan);
}

size_t gml_vulkan_device_count(const gml_vulkan *vulkan) { return vulkan->adapter_count; }

gml_device *gml_vulkan_device(gml_vulkan *vulkan, size_t index) { return &vulkan->adapters[index].facts; }
