/* The features that arrays of descriptors and of cube maps need. */
#include "gpu/internal.h"

void gml_keep_binding_features(gml_feature_chain *chain, const VkPhysicalDeviceFeatures *offered) {
    VkPhysicalDeviceFeatures *core = &chain->core.features;
    core->imageCubeArray = offered->imageCubeArray;
    core->shaderUniformBufferArrayDynamicIndexing = offered->shaderUniformBufferArrayDynamicIndexing;
    core->shaderStorageBufferArrayDynamicIndexing = offered->shaderStorageBufferArrayDynamicIndexing;
    core->shaderSampledImageArrayDynamicIndexing = offered->shaderSampledImageArrayDynamicIndexing;
    core->shaderStorageImageArrayDynamicIndexing = offered->shaderStorageImageArrayDynamicIndexing;
    /* Some devices forbid these together with robust buffer access. */
    chain->indexing.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
    chain->indexing.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
    chain->indexing.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
    chain->indexing.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;
}

void gml_note_binding_features(gml_device *facts, const gml_feature_chain *chain) {
    bool *has = facts->has;
    const VkPhysicalDeviceFeatures *core = &chain->core.features;
    const VkPhysicalDeviceDescriptorIndexingFeatures *indexing = &chain->indexing;
    has[GML_FEATURE_CUBE_ARRAYS] = core->imageCubeArray;
    has[GML_FEATURE_INDEXED_BUFFERS] =
        core->shaderUniformBufferArrayDynamicIndexing && core->shaderStorageBufferArrayDynamicIndexing;
    has[GML_FEATURE_INDEXED_SAMPLED_IMAGES] = core->shaderSampledImageArrayDynamicIndexing;
    /* Debian 12's lavapipe does this right without reporting it, unlike the same for samplers. */
    has[GML_FEATURE_INDEXED_STORAGE_IMAGES] =
        core->shaderStorageImageArrayDynamicIndexing || facts->vendor_id == VK_VENDOR_ID_MESA;
    has[GML_FEATURE_INDEXED_TEXEL_BUFFERS] = indexing->shaderUniformTexelBufferArrayDynamicIndexing &&
                                             indexing->shaderStorageTexelBufferArrayDynamicIndexing;
    has[GML_FEATURE_DESCRIPTOR_INDEXING] = indexing->runtimeDescriptorArray;
    has[GML_FEATURE_NONUNIFORM_UNIFORM_BUFFERS] = indexing->shaderUniformBufferArrayNonUniformIndexing;
    has[GML_FEATURE_NONUNIFORM_STORAGE_BUFFERS] = indexing->shaderStorageBufferArrayNonUniformIndexing;
    has[GML_FEATURE_NONUNIFORM_SAMPLED_IMAGES] = indexing->shaderSampledImageArrayNonUniformIndexing;
    has[GML_FEATURE_NONUNIFORM_STORAGE_IMAGES] = indexing->shaderStorageImageArrayNonUniformIndexing;
    has[GML_FEATURE_NONUNIFORM_TEXEL_BUFFERS] = indexing->shaderUniformTexelBufferArrayNonUniformIndexing &&
                                                indexing->shaderStorageTexelBufferArrayNonUniformIndexing;
}
