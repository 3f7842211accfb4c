/* Asks a physical device for its facts. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

typedef struct property_chain {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceMaintenance3Properties allocations;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_control;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia;
    VkPhysicalDeviceShaderCorePropertiesAMD amd;
    VkPhysicalDeviceShaderCoreProperties2AMD amd_active;
    VkPhysicalDeviceFloatControlsProperties floats;
    gml_matrix_limits matrices;
} property_chain;

static void query_properties(VkPhysicalDevice handle, gml_extensions offered, property_chain *chain) {
    *chain = (property_chain){.core.sType = GML_DEVICE_STRUCT(PROPERTIES_2)};
    gml_link_struct(&chain->core, &chain->subgroups, GML_DEVICE_STRUCT(SUBGROUP_PROPERTIES));
    gml_link_struct(&chain->core, &chain->allocations, GML_DEVICE_STRUCT(MAINTENANCE_3_PROPERTIES));
    if (gml_offers(offered, "VK_KHR_driver_properties"))
        gml_link_struct(&chain->core, &chain->driver, GML_DEVICE_STRUCT(DRIVER_PROPERTIES));
    if (gml_offers(offered, "VK_EXT_subgroup_size_control"))
        gml_link_struct(&chain->core, &chain->subgroup_control, GML_DEVICE_STRUCT(SUBGROUP_SIZE_CONTROL_PROPERTIES));
    if (gml_offers(offered, "VK_NV_shader_sm_builtins"))
        gml_link_struct(&chain->core, &chain->nvidia, GML_DEVICE_STRUCT(SHADER_SM_BUILTINS_PROPERTIES_NV));
    if (gml_offers(offered, "VK_AMD_shader_core_properties"))
        gml_link_struct(&chain->core, &chain->amd, GML_DEVICE_STRUCT(SHADER_CORE_PROPERTIES_AMD));
    if (gml_offers(offered, "VK_AMD_shader_core_properties2"))
        gml_link_struct(&chain->core, &chain->amd_active, GML_DEVICE_STRUCT(SHADER_CORE_PROPERTIES_2_AMD));
    if (gml_offers(offered, "VK_KHR_shader_float_controls"))
        gml_link_struct(&chain->core, &chain->floats, GML_DEVICE_STRUCT(FLOAT_CONTROLS_PROPERTIES));
    if (gml_offers(offered, "VK_NV_cooperative_matrix2"))
        gml_link_struct(&chain->core, &chain->matrices, (VkStructureType)1000593002);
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
    uint32_t amd_units = chain->amd_active.activeComputeUnitCount;
    if (!amd_units) /* this undercounts a cut-down chip, whose arrays differ in size */
        amd_units = amd->shaderEngineCount * amd->shaderArraysPerEngineCount * amd->computeUnitsPerShaderArray;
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

/* A bit for each type that has the wanted properties and none of the avoided ones. */
static uint32_t find_memory_types(const VkPhysicalDeviceMemoryProperties *memory, VkMemoryPropertyFlags wanted,
                                  VkMemoryPropertyFlags avoided) {
    const VkMemoryPropertyFlags special = ~0xFU; /* lazily allocated, protected, and vendors' own */
    uint32_t found = 0;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++)
        if ((memory->memoryTypes[i].propertyFlags & (wanted | avoided | special)) == wanted)
            found |= 1U << i;
    return found;
}

uint32_t gml_adapter_memory_type(const gml_adapter *adapter, gml_placement placement, uint32_t allowed) {
    const uint32_t preferred = adapter->preferred_types[placement] & allowed;
    const uint32_t choice = preferred ? preferred : adapter->suitable_types[placement] & allowed;
    return choice ? gml_count_bits(~choice & (choice - 1)) : GML_NO_INDEX;
}

static void query_memory(gml_adapter *adapter, gml_extensions offered) {
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const VkMemoryPropertyFlags wanted_and_avoided[GML_PLACEMENT_COUNT][2] = {
        [GML_DEVICE_LOCAL] = {local, visible},
        [GML_DEVICE_LOCAL_VISIBLE] = {local | visible, 0},
        [GML_HOST_COHERENT] = {visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, local | cached},
        [GML_HOST_CACHED] = {visible | cached, local}};
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = GML_DEVICE_STRUCT(MEMORY_PROPERTIES_2)};
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {0};
    if (gml_offers(offered, "VK_EXT_memory_budget"))
        gml_link_struct(&memory, &budget, GML_DEVICE_STRUCT(MEMORY_BUDGET_PROPERTIES_EXT));
    vkGetPhysicalDeviceMemoryProperties2(adapter->handle, &memory);
    adapter->memory = memory.memoryProperties;

    gml_device *facts = &adapter->facts;
    facts->heap_count = adapter->memory.memoryHeapCount;
    for (uint32_t i = 0; i < facts->heap_count; i++)
        facts->heaps[i] = (gml_heap){adapter->memory.memoryHeaps[i].size,
                                     adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    for (size_t i = 0; i < GML_PLACEMENT_COUNT; i++) {
        adapter->suitable_types[i] = find_memory_types(&adapter->memory, wanted_and_avoided[i][0], 0);
        adapter->preferred_types[i] =
            find_memory_types(&adapter->memory, wanted_and_avoided[i][0], wanted_and_avoided[i][1]);
        uint32_t type = gml_adapter_memory_type(adapter, (gml_placement)i, UINT32_MAX);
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

static void query_queues(gml_adapter *adapter, gml_extensions offered) {
    VkQueueFamilyProperties families[32];
    uint32_t count = GML_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    bool *has = adapter->facts.has_queue;
    adapter->facts.has_common_clock = gml_offers(offered, GML_CALIBRATED_STAMPS);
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
    gml_extensions offered = {0};
    if (basic.apiVersion < VK_API_VERSION_1_1 ||
        vkEnumerateDeviceExtensionProperties(handle, NULL, &offered.count, NULL) < 0)
        return false;
    offered.items = gml_allocate(offered.count, sizeof *offered.items);
    bool listed = vkEnumerateDeviceExtensionProperties(handle, NULL, &offered.count, offered.items) >= 0;

    property_chain properties;
    query_properties(handle, offered, &properties);
    note_identity(&adapter->facts, &properties);
    gml_query_features(adapter, offered);
    adapter->facts.floats = gml_note_floats(&adapter->features, &properties.floats);
    adapter->matrix_limits = properties.matrices;
    gml_query_matrices(adapter);
    note_limits(&adapter->facts, &properties);
    note_subgroups(adapter, &properties);
    query_memory(adapter, offered);
    query_queues(adapter, offered);
    free(offered.items);
    return listed && adapter->facts.has_queue[GML_QUEUE_MAIN];
}
