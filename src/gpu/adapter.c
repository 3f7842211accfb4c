/* Asks a physical device for its facts. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct extension_list {
    VkExtensionProperties *items;
    uint32_t count;
} extension_list;

static bool offers(extension_list offered, const char *name) {
    for (uint32_t i = 0; i < offered.count; i++)
        if (strcmp(offered.items[i].extensionName, name) == 0)
            return true;
    return false;
}

static void link_struct(void *head, void *link, VkStructureType type) {
    *(VkBaseOutStructure *)link = (VkBaseOutStructure){type, ((VkBaseOutStructure *)head)->pNext};
    ((VkBaseOutStructure *)head)->pNext = link;
}

#define CALIBRATED_STAMPS "VK_EXT_calibrated_timestamps"
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static void query_features(gml_adapter *adapter, extension_list offered) {
    gml_feature_chain *chain = &adapter->features;
    const struct {
        const char *extension;
        void *features;
        VkStructureType type;
    } optional[] = {
        {"VK_KHR_8bit_storage", &chain->storage8, TYPE(8BIT_STORAGE_FEATURES)},
        {"VK_KHR_shader_float16_int8", &chain->float16_int8, TYPE(SHADER_FLOAT16_INT8_FEATURES)},
        {"VK_KHR_shader_atomic_int64", &chain->atomic_int64, TYPE(SHADER_ATOMIC_INT64_FEATURES)},
        {"VK_EXT_shader_atomic_float", &chain->atomic_float, TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
        {"VK_EXT_scalar_block_layout", &chain->scalar_layout, TYPE(SCALAR_BLOCK_LAYOUT_FEATURES)},
        {"VK_KHR_vulkan_memory_model", &chain->memory_model, TYPE(VULKAN_MEMORY_MODEL_FEATURES)},
        {"VK_KHR_shader_subgroup_extended_types", &chain->subgroup_types,
         TYPE(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)},
        {"VK_EXT_subgroup_size_control", &chain->subgroup_control, TYPE(SUBGROUP_SIZE_CONTROL_FEATURES)},
        {"VK_KHR_pipeline_executable_properties", &chain->statistics,
         TYPE(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
        {"VK_KHR_buffer_device_address", &chain->addresses, TYPE(BUFFER_DEVICE_ADDRESS_FEATURES)},
        {"VK_KHR_uniform_buffer_standard_layout", &chain->uniform_layout,
         TYPE(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES)},
        {"VK_KHR_shader_integer_dot_product", &chain->integer_dot, TYPE(SHADER_INTEGER_DOT_PRODUCT_FEATURES)},
        {"VK_KHR_shader_clock", &chain->clock, TYPE(SHADER_CLOCK_FEATURES_KHR)},
        {"VK_KHR_workgroup_memory_explicit_layout", &chain->shared_layout,
         TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
        {"VK_KHR_zero_initialize_workgroup_memory", &chain->zeroed_shared,
         TYPE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
        {"VK_EXT_descriptor_indexing", &chain->indexing, TYPE(DESCRIPTOR_INDEXING_FEATURES)},
        {"VK_KHR_maintenance4", &chain->maintenance4, TYPE(MAINTENANCE_4_FEATURES)},
        {"VK_EXT_host_query_reset", &chain->query_reset, TYPE(HOST_QUERY_RESET_FEATURES)},
        {"VK_NV_cooperative_matrix", &chain->matrices_nv, TYPE(COOPERATIVE_MATRIX_FEATURES_NV)},
        {"VK_KHR_cooperative_matrix", &chain->matrices, (VkStructureType)1000506000}, /* not in Debian 12's headers */
        {.extension = CALIBRATED_STAMPS},
        {.extension = "VK_KHR_shader_non_semantic_info"},
        {.extension = "VK_KHR_portability_subset"},
    };
    chain->core.sType = TYPE(FEATURES_2);
    link_struct(&chain->core, &chain->storage16, TYPE(16BIT_STORAGE_FEATURES));
    link_struct(&chain->core, &chain->variable_pointers, TYPE(VARIABLE_POINTERS_FEATURES));
    for (size_t i = 0; i < GML_COUNT(optional); i++) {
        if (!offers(offered, optional[i].extension))
            continue;
        chain->extensions[chain->extension_count++] = optional[i].extension;
        if (optional[i].features)
            link_struct(&chain->core, optional[i].features, optional[i].type);
    }
    vkGetPhysicalDeviceFeatures2(adapter->handle, &chain->core);
    /* Only what shaders need: robust buffer access, for one, changes timings. */
    const VkPhysicalDeviceFeatures core = chain->core.features;
    chain->core.features =
        (VkPhysicalDeviceFeatures){.shaderFloat64 = core.shaderFloat64,
                                   .shaderInt64 = core.shaderInt64,
                                   .shaderInt16 = core.shaderInt16,
                                   .shaderImageGatherExtended = core.shaderImageGatherExtended,
                                   .shaderStorageImageExtendedFormats = core.shaderStorageImageExtendedFormats,
                                   .shaderStorageImageReadWithoutFormat = core.shaderStorageImageReadWithoutFormat,
                                   .shaderStorageImageWriteWithoutFormat = core.shaderStorageImageWriteWithoutFormat};
    gml_keep_binding_features(chain, &core);
    chain->addresses.bufferDeviceAddressCaptureReplay = chain->addresses.bufferDeviceAddressMultiDevice = VK_FALSE;
    chain->matrices.cooperativeMatrixRobustBufferAccess = chain->matrices_nv.cooperativeMatrixRobustBufferAccess =
        VK_FALSE;
}

static void note_features(bool *has, const gml_feature_chain *chain) {
    const VkPhysicalDeviceFeatures core = chain->core.features;
    has[GML_FEATURE_UNIFORM_8] = chain->storage8.uniformAndStorageBuffer8BitAccess;
    has[GML_FEATURE_UNIFORM_16] = chain->storage16.uniformAndStorageBuffer16BitAccess;
    has[GML_FEATURE_PUSH_8] = chain->storage8.storagePushConstant8;
    has[GML_FEATURE_PUSH_16] = chain->storage16.storagePushConstant16;
    has[GML_FEATURE_FLOAT64_ATOMIC_ADD] = chain->atomic_float.shaderBufferFloat64AtomicAdd;
    has[GML_FEATURE_BUFFER_ADDRESS] = chain->addresses.bufferDeviceAddress;
    has[GML_FEATURE_VARIABLE_POINTERS] = chain->variable_pointers.variablePointers;
    has[GML_FEATURE_IMAGE_READ_WITHOUT_FORMAT] = core.shaderStorageImageReadWithoutFormat;
    has[GML_FEATURE_IMAGE_WRITE_WITHOUT_FORMAT] = core.shaderStorageImageWriteWithoutFormat;
    has[GML_FEATURE_IMAGE_GATHER] = core.shaderImageGatherExtended;
    has[GML_FEATURE_INTEGER_DOT] = chain->integer_dot.shaderIntegerDotProduct;
    has[GML_FEATURE_SHADER_CLOCK] = chain->clock.shaderSubgroupClock;
    has[GML_FEATURE_EXPLICIT_SHARED_LAYOUT] = chain->shared_layout.workgroupMemoryExplicitLayout;
    has[GML_FEATURE_COOPERATIVE_MATRIX] = chain->matrices.cooperativeMatrix;
    has[GML_FEATURE_COOPERATIVE_MATRIX_NV] = chain->matrices_nv.cooperativeMatrix;
    has[GML_FEATURE_FLOAT16] = chain->float16_int8.shaderFloat16;
    has[GML_FEATURE_FLOAT64] = core.shaderFloat64;
    has[GML_FEATURE_INT8] = chain->float16_int8.shaderInt8;
    has[GML_FEATURE_INT16] = core.shaderInt16;
    has[GML_FEATURE_INT64] = core.shaderInt64;
    has[GML_FEATURE_STORAGE_8] = chain->storage8.storageBuffer8BitAccess;
    has[GML_FEATURE_STORAGE_16] = chain->storage16.storageBuffer16BitAccess;
    has[GML_FEATURE_INT64_ATOMICS] = chain->atomic_int64.shaderBufferInt64Atomics && core.shaderInt64;
    has[GML_FEATURE_FLOAT_ATOMIC_ADD] = chain->atomic_float.shaderBufferFloat32AtomicAdd;
    has[GML_FEATURE_SCALAR_LAYOUT] = chain->scalar_layout.scalarBlockLayout;
    has[GML_FEATURE_MEMORY_MODEL] =
        chain->memory_model.vulkanMemoryModel && chain->memory_model.vulkanMemoryModelDeviceScope;
}

typedef struct property_chain {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceMaintenance3Properties allocations;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_control;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia;
    VkPhysicalDeviceShaderCorePropertiesAMD amd;
} property_chain;

static void query_properties(VkPhysicalDevice handle, extension_list offered, property_chain *chain) {
    *chain = (property_chain){.core.sType = TYPE(PROPERTIES_2)};
    link_struct(&chain->core, &chain->subgroups, TYPE(SUBGROUP_PROPERTIES));
    link_struct(&chain->core, &chain->allocations, TYPE(MAINTENANCE_3_PROPERTIES));
    if (offers(offered, "VK_KHR_driver_properties"))
        link_struct(&chain->core, &chain->driver, TYPE(DRIVER_PROPERTIES));
    if (offers(offered, "VK_EXT_subgroup_size_control"))
        link_struct(&chain->core, &chain->subgroup_control, TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES));
    if (offers(offered, "VK_NV_shader_sm_builtins"))
        link_struct(&chain->core, &chain->nvidia, TYPE(SHADER_SM_BUILTINS_PROPERTIES_NV));
    if (offers(offered, "VK_AMD_shader_core_properties"))
        link_struct(&chain->core, &chain->amd, TYPE(SHADER_CORE_PROPERTIES_AMD));
    vkGetPhysicalDeviceProperties2(handle, &chain->core);
}

static void note_identity(gml_device *facts, const property_chain *chain) {
    const VkPhysicalDeviceProperties *core = &chain->core.properties;
    static const gml_device_type types[] = {GML_OTHER, GML_INTEGRATED, GML_DISCRETE, GML_VIRTUAL, GML_CPU};
    memcpy(facts->name, core->deviceName, sizeof facts->name);
    facts->type = (size_t)core->deviceType < GML_COUNT(types) ? types[core->deviceType] : GML_OTHER;
    static const uint32_t spirv_versions[] = {0x10000, 0x10300, 0x10500, 0x10600};
    facts->max_spirv_version = spirv_versions[GML_MIN(VK_API_VERSION_MINOR(core->apiVersion), 3)];
    facts->vendor_id = core->vendorID;
    facts->device_id = core->deviceID;
    facts->api_version =
        gml_label_format("%u.%u.%u", VK_API_VERSION_MAJOR(core->apiVersion), VK_API_VERSION_MINOR(core->apiVersion),
                         VK_API_VERSION_PATCH(core->apiVersion));
    facts->driver = chain->driver.sType ? gml_label_format("%s %s", chain->driver.driverName, chain->driver.driverInfo)
                                        : gml_label_format("version 0x%x", core->driverVersion);

    const VkPhysicalDeviceShaderCorePropertiesAMD *amd = &chain->amd;
    uint32_t amd_units = amd->shaderEngineCount * amd->shaderArraysPerEngineCount * amd->computeUnitsPerShaderArray;
    facts->compute_units = GML_MAX(chain->nvidia.shaderSMCount, amd_units);
    facts->subgroups_per_unit =
        GML_MAX(chain->nvidia.shaderWarpsPerSM, amd->simdPerComputeUnit * amd->wavefrontsPerSimd);
    facts->cores = amd_units * 64; /* lanes of every GCN and RDNA compute unit */
    facts->registers_per_unit = amd->simdPerComputeUnit * amd->vgprsPerSimd * amd->wavefrontSize;
}

static void note_limits(gml_device *facts, const property_chain *chain) {
    const VkPhysicalDeviceLimits *limits = &chain->core.properties.limits;
    facts->max_workgroup_threads = limits->maxComputeWorkGroupInvocations;
    memcpy(facts->max_workgroup, limits->maxComputeWorkGroupSize, sizeof facts->max_workgroup);
    memcpy(facts->max_grid, limits->maxComputeWorkGroupCount, sizeof facts->max_grid);
    facts->max_shared_bytes = limits->maxComputeSharedMemorySize;
    facts->max_push_bytes = limits->maxPushConstantsSize;
    facts->max_uniform_bytes = limits->maxUniformBufferRange;
    facts->max_storage_buffers = limits->maxPerStageDescriptorStorageBuffers;
    facts->max_texel_count = limits->maxTexelBufferElements;
    facts->max_image_2d = limits->maxImageDimension2D;
    facts->max_image_3d = limits->maxImageDimension3D;
    facts->max_buffer_bytes =
        GML_MIN(limits->maxStorageBufferRange, chain->allocations.maxMemoryAllocationSize) / 4 * 4;
    facts->timestamp_period_ns = limits->timestampPeriod;
}

static void note_subgroups(gml_adapter *adapter, const property_chain *chain) {
    gml_device *facts = &adapter->facts;
    const VkPhysicalDeviceSubgroupSizeControlProperties *control = &chain->subgroup_control;
    /* The features from vote to quad are in the order of Vulkan's bits. */
    for (int i = 0; i <= GML_FEATURE_SUBGROUP_QUAD - GML_FEATURE_SUBGROUP_VOTE; i++)
        facts->has[GML_FEATURE_SUBGROUP_VOTE + i] =
            chain->subgroups.supportedOperations & ((uint32_t)VK_SUBGROUP_FEATURE_VOTE_BIT << i);
    facts->subgroup_size = chain->subgroups.subgroupSize;
    facts->min_subgroup_size = control->minSubgroupSize;
    facts->max_subgroup_size = control->maxSubgroupSize;
    adapter->can_pin_subgroups = adapter->features.subgroup_control.subgroupSizeControl &&
                                 (control->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
    adapter->max_pinned_subgroups = control->maxComputeWorkgroupSubgroups;
    facts->has[GML_FEATURE_FIXED_SUBGROUPS] =
        adapter->features.subgroup_control.computeFullSubgroups &&
        (adapter->can_pin_subgroups || control->minSubgroupSize == control->maxSubgroupSize);
}

/* The first type with the wanted properties, passing over those with an avoided one while there is a choice. */
static uint32_t find_memory_type(const VkPhysicalDeviceMemoryProperties *memory, VkMemoryPropertyFlags wanted,
                                 VkMemoryPropertyFlags avoided) {
    const VkMemoryPropertyFlags special = ~0xFU; /* lazily allocated, protected, and vendors' own */
    uint32_t found = GML_NO_INDEX;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        if ((flags & wanted) != wanted || (flags & special))
            continue;
        if (!(flags & avoided))
            return i;
        found = GML_MIN(found, i);
    }
    return found;
}

static void query_memory(gml_adapter *adapter, extension_list offered) {
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const VkMemoryPropertyFlags wanted_and_avoided[GML_PLACEMENT_COUNT][2] = {
        [GML_DEVICE_LOCAL] = {local, visible},
        [GML_DEVICE_LOCAL_VISIBLE] = {local | visible, 0},
        [GML_HOST_COHERENT] = {visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, local | cached},
        [GML_HOST_CACHED] = {visible | cached, local}};
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = TYPE(MEMORY_PROPERTIES_2)};
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {0};
    if (offers(offered, "VK_EXT_memory_budget"))
        link_struct(&memory, &budget, TYPE(MEMORY_BUDGET_PROPERTIES_EXT));
    vkGetPhysicalDeviceMemoryProperties2(adapter->handle, &memory);
    adapter->memory = memory.memoryProperties;

    gml_device *facts = &adapter->facts;
    facts->heap_count = adapter->memory.memoryHeapCount;
    for (uint32_t i = 0; i < facts->heap_count; i++)
        facts->heaps[i] = (gml_heap){adapter->memory.memoryHeaps[i].size,
                                     adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    for (size_t i = 0; i < GML_PLACEMENT_COUNT; i++) {
        uint32_t type = find_memory_type(&adapter->memory, wanted_and_avoided[i][0], wanted_and_avoided[i][1]);
        adapter->memory_type[i] = type;
        if (type == GML_NO_INDEX)
            continue;
        uint32_t heap = adapter->memory.memoryTypes[type].heapIndex;
        facts->budget_bytes[i] = budget.heapBudget[heap] ? budget.heapBudget[heap] : facts->heaps[heap].bytes / 4 * 3;
    }
}

static gml_queue classify_family(VkQueueFlags flags) {
    if (flags & VK_QUEUE_COMPUTE_BIT)
        return flags & VK_QUEUE_GRAPHICS_BIT ? GML_QUEUE_GRAPHICS : GML_QUEUE_COMPUTE;
    bool transfer_only = (flags & ~(VkQueueFlags)VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT;
    return transfer_only ? GML_QUEUE_TRANSFER : GML_QUEUE_COUNT;
}

static void query_queues(gml_adapter *adapter, extension_list offered) {
    VkQueueFamilyProperties families[32];
    uint32_t count = GML_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    bool *has = adapter->facts.has_queue;
    adapter->facts.has_common_clock = offers(offered, CALIBRATED_STAMPS);
    for (uint32_t i = 0; i < count; i++) {
        gml_queue kind = classify_family(families[i].queueFlags);
        if (kind == GML_QUEUE_COUNT || has[kind])
            continue;
        has[kind] = true;
        /* A transfer queue cannot reset its queries itself. */
        bool has_stamps = kind != GML_QUEUE_TRANSFER || adapter->features.query_reset.hostQueryReset;
        adapter->families[kind] =
            (gml_queue_family){i, families[i].queueCount, has_stamps ? families[i].timestampValidBits : 0};
        adapter->facts.has_common_clock &= adapter->families[kind].timestamp_bits > 0;
    }
    const gml_queue_family *compute = &adapter->families[GML_QUEUE_COMPUTE];
    const gml_queue_family *graphics = &adapter->families[GML_QUEUE_GRAPHICS];
    has[GML_QUEUE_MAIN] = compute->queue_count + graphics->queue_count >= 1;
    has[GML_QUEUE_SECOND] = compute->queue_count + graphics->queue_count >= 2;
    adapter->facts.timestamp_bits = (has[GML_QUEUE_COMPUTE] ? compute : graphics)->timestamp_bits;
}

bool gml_adapter_query(gml_adapter *adapter, VkPhysicalDevice handle) {
    *adapter = (gml_adapter){.handle = handle};
    VkPhysicalDeviceProperties basic;
    vkGetPhysicalDeviceProperties(handle, &basic);
    extension_list offered = {0};
    if (basic.apiVersion < VK_API_VERSION_1_1 ||
        vkEnumerateDeviceExtensionProperties(handle, NULL, &offered.count, NULL) < 0)
        return false;
    offered.items = gml_allocate(offered.count, sizeof *offered.items);
    bool listed = vkEnumerateDeviceExtensionProperties(handle, NULL, &offered.count, offered.items) >= 0;

    property_chain properties;
    query_properties(handle, offered, &properties);
    query_features(adapter, offered);
    note_features(adapter->facts.has, &adapter->features);
    gml_note_binding_features(adapter->facts.has, &adapter->features);
    note_identity(&adapter->facts, &properties);
    note_limits(&adapter->facts, &properties);
    note_subgroups(adapter, &properties);
    query_memory(adapter, offered);
    query_queues(adapter, offered);
    free(offered.items);
    return listed && adapter->facts.has_queue[GML_QUEUE_MAIN];
}
