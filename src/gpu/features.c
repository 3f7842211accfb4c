/* Every feature that a shader may declare is enabled where the device has it. */
#include "gpu/internal.h"

#include <string.h>

bool gml_offers(gml_extensions offered, const char *name) {
    for (uint32_t i = 0; i < offered.count; i++)
        if (strcmp(offered.items[i].extensionName, name) == 0)
            return true;
    return false;
}

void gml_link_struct(void *head, void *link, VkStructureType type) {
    *(VkBaseOutStructure *)link = (VkBaseOutStructure){type, ((VkBaseOutStructure *)head)->pNext};
    ((VkBaseOutStructure *)head)->pNext = link;
}

#define F(name) GML_FEATURE_##name
#define END GML_FEATURE_COUNT

/* By the number of their struct's type, with the feature that each of its leading flags stands for. */
static const struct {
    const char *extension;
    uint32_t type;
    gml_feature flags[8];
} newer[] = {
    {"VK_KHR_shader_float_controls2", 1000528000, {F(FLOAT_CONTROLS_2), END}},
    {"VK_NV_shader_atomic_float16_vector", 1000563000, {F(FLOAT16_VECTOR_ATOMICS), END}},
    {"VK_KHR_shader_bfloat16", 1000141000, {F(BFLOAT16), F(BFLOAT16_DOT), F(BFLOAT16_MATRICES), END}},
    {"VK_EXT_shader_float8", 1000567000, {F(FLOAT8), F(FLOAT8_MATRICES), END}},
    {"VK_KHR_shader_maximal_reconvergence", 1000434000, {F(MAXIMAL_RECONVERGENCE), END}},
    {"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000, {F(UNIFORM_CONTROL_FLOW), END}},
    {"VK_KHR_shader_subgroup_rotate", 1000416000, {F(SUBGROUP_ROTATE), END}},
    {"VK_KHR_shader_quad_control", 1000235000, {F(QUAD_CONTROL), END}},
    {"VK_KHR_shader_expect_assume", 1000544000, {F(EXPECT_ASSUME), END}},
    {"VK_EXT_shader_replicated_composites", 1000564000, {F(REPLICATED_COMPOSITES), END}},
    {"VK_KHR_shader_untyped_pointers", 1000387000, {F(UNTYPED_POINTERS), END}},
    {"VK_KHR_shader_relaxed_extended_instruction", 1000558000, {F(RELAXED_INSTRUCTIONS), END}},
    {"VK_EXT_shader_64bit_indexing", 1000627000, {F(INDEXING_64), END}},
    {"VK_NV_cooperative_matrix2",
     1000593000,
     {F(WORKGROUP_MATRICES), F(FLEXIBLE_MATRICES), F(MATRIX_REDUCTIONS), F(MATRIX_CONVERSIONS), F(MATRIX_PER_ELEMENT),
      F(MATRIX_TENSORS), F(MATRIX_BLOCK_LOADS), END}},
};
_Static_assert(GML_COUNT(newer) <= GML_COUNT(((gml_feature_chain *)NULL)->newer), "the chain needs more room");

static bool enable(gml_feature_chain *chain, gml_extensions offered, const char *extension) {
    if (!gml_offers(offered, extension))
        return false;
    chain->extensions[chain->extension_count++] = extension;
    return true;
}

static void query_features(gml_adapter *adapter, gml_extensions offered) {
    gml_feature_chain *chain = &adapter->features;
    const struct {
        const char *extension;
        void *features;
        VkStructureType type;
    } optional[] = {
        {"VK_KHR_8bit_storage", &chain->storage8, GML_DEVICE_STRUCT(8BIT_STORAGE_FEATURES)},
        {"VK_KHR_shader_float16_int8", &chain->float16_int8, GML_DEVICE_STRUCT(SHADER_FLOAT16_INT8_FEATURES)},
        {"VK_KHR_shader_atomic_int64", &chain->atomic_int64, GML_DEVICE_STRUCT(SHADER_ATOMIC_INT64_FEATURES)},
        {"VK_EXT_shader_atomic_float", &chain->atomic_float, GML_DEVICE_STRUCT(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
        {"VK_EXT_shader_atomic_float2", &chain->atomic_float2, GML_DEVICE_STRUCT(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
        {"VK_EXT_scalar_block_layout", &chain->scalar_layout, GML_DEVICE_STRUCT(SCALAR_BLOCK_LAYOUT_FEATURES)},
        {"VK_KHR_vulkan_memory_model", &chain->memory_model, GML_DEVICE_STRUCT(VULKAN_MEMORY_MODEL_FEATURES)},
        {"VK_KHR_shader_subgroup_extended_types", &chain->subgroup_types,
         GML_DEVICE_STRUCT(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)},
        {"VK_EXT_subgroup_size_control", &chain->subgroup_control, GML_DEVICE_STRUCT(SUBGROUP_SIZE_CONTROL_FEATURES)},
        {"VK_KHR_pipeline_executable_properties", &chain->statistics,
         GML_DEVICE_STRUCT(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
        {"VK_KHR_buffer_device_address", &chain->addresses, GML_DEVICE_STRUCT(BUFFER_DEVICE_ADDRESS_FEATURES)},
        {"VK_KHR_uniform_buffer_standard_layout", &chain->uniform_layout,
         GML_DEVICE_STRUCT(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES)},
        {"VK_KHR_shader_integer_dot_product", &chain->integer_dot,
         GML_DEVICE_STRUCT(SHADER_INTEGER_DOT_PRODUCT_FEATURES)},
        {"VK_KHR_shader_clock", &chain->clock, GML_DEVICE_STRUCT(SHADER_CLOCK_FEATURES_KHR)},
        {"VK_KHR_workgroup_memory_explicit_layout", &chain->shared_layout,
         GML_DEVICE_STRUCT(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
        {"VK_KHR_zero_initialize_workgroup_memory", &chain->zeroed_shared,
         GML_DEVICE_STRUCT(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
        {"VK_EXT_descriptor_indexing", &chain->indexing, GML_DEVICE_STRUCT(DESCRIPTOR_INDEXING_FEATURES)},
        {"VK_KHR_maintenance4", &chain->maintenance4, GML_DEVICE_STRUCT(MAINTENANCE_4_FEATURES)},
        {"VK_EXT_host_query_reset", &chain->query_reset, GML_DEVICE_STRUCT(HOST_QUERY_RESET_FEATURES)},
        {"VK_NV_cooperative_matrix", &chain->matrices_nv, GML_DEVICE_STRUCT(COOPERATIVE_MATRIX_FEATURES_NV)},
        {"VK_KHR_cooperative_matrix", &chain->matrices, (VkStructureType)1000506000}, /* not in Debian 12's headers */
        {.extension = GML_CALIBRATED_STAMPS},
        {.extension = "VK_KHR_shader_non_semantic_info"},
        {.extension = "VK_KHR_shader_float_controls"},
        {.extension = "VK_GOOGLE_hlsl_functionality1"},
        {.extension = "VK_GOOGLE_user_type"},
        {.extension = "VK_KHR_portability_subset"},
    };
    chain->core.sType = GML_DEVICE_STRUCT(FEATURES_2);
    gml_link_struct(&chain->core, &chain->storage16, GML_DEVICE_STRUCT(16BIT_STORAGE_FEATURES));
    gml_link_struct(&chain->core, &chain->variable_pointers, GML_DEVICE_STRUCT(VARIABLE_POINTERS_FEATURES));
    for (size_t i = 0; i < GML_COUNT(optional); i++)
        if (enable(chain, offered, optional[i].extension) && optional[i].features)
            gml_link_struct(&chain->core, optional[i].features, optional[i].type);
    for (size_t i = 0; i < GML_COUNT(newer); i++)
        if (enable(chain, offered, newer[i].extension))
            gml_link_struct(&chain->core, &chain->newer[i], (VkStructureType)newer[i].type);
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
    for (size_t i = 0; i < GML_COUNT(newer); i++)
        for (size_t flag = 0; newer[i].flags[flag] != END; flag++)
            has[newer[i].flags[flag]] = chain->newer[i].flags[flag];
    has[GML_FEATURE_EXPLICIT_SHARED_LAYOUT_8] = chain->shared_layout.workgroupMemoryExplicitLayout8BitAccess;
    has[GML_FEATURE_EXPLICIT_SHARED_LAYOUT_16] = chain->shared_layout.workgroupMemoryExplicitLayout16BitAccess;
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

void gml_query_features(gml_adapter *adapter, gml_extensions offered) {
    query_features(adapter, offered);
    note_features(adapter->facts.has, &adapter->features);
    gml_note_binding_features(&adapter->facts, &adapter->features);
    adapter->facts.has[GML_FEATURE_FLOAT_CONTROLS] = gml_offers(offered, "VK_KHR_shader_float_controls");
}
