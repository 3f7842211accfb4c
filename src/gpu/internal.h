#pragma once

#include "base/os.h"
#include "gpu/gpu.h"

#include <volk.h>

/* Any struct of features, for those that are newer than some distributions' headers. */
typedef struct gml_feature_flags {
    VkStructureType sType;
    void *pNext;
    VkBool32 flags[7];
} gml_feature_flags;

/* The optional features, linked for vkGetPhysicalDeviceFeatures2 and vkCreateDevice. It must not be moved. */
typedef struct gml_feature_chain {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDevice8BitStorageFeatures storage8;
    VkPhysicalDeviceShaderFloat16Int8Features float16_int8;
    VkPhysicalDeviceShaderAtomicInt64Features atomic_int64;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
    VkPhysicalDeviceScalarBlockLayoutFeatures scalar_layout;
    VkPhysicalDeviceVulkanMemoryModelFeatures memory_model;
    VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup_types;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_control;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
    VkPhysicalDeviceVariablePointersFeatures variable_pointers;
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses;
    VkPhysicalDeviceUniformBufferStandardLayoutFeatures uniform_layout;
    VkPhysicalDeviceShaderIntegerDotProductFeatures integer_dot;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_layout;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zeroed_shared;
    VkPhysicalDeviceDescriptorIndexingFeatures indexing;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDeviceHostQueryResetFeatures query_reset;
    VkPhysicalDeviceCooperativeMatrixFeaturesNV matrices_nv, matrices; /* the KHR struct is laid out alike */
    gml_feature_flags newer[16];
    const char *extensions[64];
    uint32_t extension_count;
} gml_feature_chain;

/* Of arrays of descriptors and of cube maps. `offered` are the core features, of which the chain enables only some. */
void gml_keep_binding_features(gml_feature_chain *chain, const VkPhysicalDeviceFeatures *offered);
void gml_note_binding_features(gml_device *facts, const gml_feature_chain *chain);

#define GML_NO_INDEX UINT32_MAX

typedef struct gml_queue_family {
    uint32_t index, queue_count, timestamp_bits;
} gml_queue_family;

typedef struct gml_listed_product {
    gml_matrix_product product;
    bool is_flexible; /* any multiple of its sizes will do */
    uint32_t threads; /* that the workgroup must have; 0 for any */
} gml_listed_product;

/* VkPhysicalDeviceCooperativeMatrix2PropertiesNV. */
typedef struct gml_matrix_limits {
    VkStructureType sType;
    void *pNext;
    uint32_t max_threads, max_side, reserved_shared_bytes;
} gml_matrix_limits;

typedef struct gml_adapter {
    VkPhysicalDevice handle;
    gml_device facts;
    gml_feature_chain features;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t suitable_types[GML_PLACEMENT_COUNT], preferred_types[GML_PLACEMENT_COUNT]; /* a bit for each type */
    gml_queue_family families[GML_QUEUE_COUNT]; /* of the compute, graphics and transfer queues */
    bool can_pin_subgroups;
    uint32_t max_pinned_subgroups;
    gml_listed_product products[256];
    size_t product_count;
    gml_matrix_limits matrix_limits;
} gml_adapter;

typedef struct gml_extensions {
    VkExtensionProperties *items;
    uint32_t count;
} gml_extensions;

bool gml_offers(gml_extensions offered, const char *name);
void gml_link_struct(void *head, void *link, VkStructureType type);
#define GML_DEVICE_STRUCT(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define GML_CALIBRATED_STAMPS "VK_EXT_calibrated_timestamps"

/* Fills in the chain that enables them, and facts.has apart from what subgroups can do. */
void gml_query_features(gml_adapter *adapter, gml_extensions offered);
gml_float_support gml_note_floats(const gml_feature_chain *chain,
                                  const VkPhysicalDeviceFloatControlsProperties *controls);
void gml_query_matrices(gml_adapter *adapter);
bool gml_floats_suffice(const gml_float_support *has, const gml_float_support *needs, gml_error *error);
bool gml_matrices_suffice(const gml_adapter *adapter, const gml_shader *shader, uint32_t lanes, gml_error *error);

/* False for a device that cannot be used. */
bool gml_adapter_query(gml_adapter *adapter, VkPhysicalDevice handle);

struct gml_vulkan {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    gml_monitor *lock; /* of validation_error */
    gml_error validation_error;
    const volatile sig_atomic_t *interrupted;
    gml_adapter *adapters;
    size_t adapter_count;
};

typedef struct gml_gpu_state {
    gml_monitor *lock; /* of the queues and of the next two */
    bool lost, hung;
    const volatile sig_atomic_t *interrupted;
} gml_gpu_state;

struct gml_gpu {
    gml_adapter *adapter;
    VkDevice device;
    bool robust;
    gml_queue main_queue;
    VkQueue queues[GML_QUEUE_COUNT];
    gml_queue_family families[GML_QUEUE_COUNT];
    uint32_t used_families[GML_QUEUE_COUNT], used_family_count;
    gml_gpu_state *state;
    bool shares_state; /* with the one that it was made from */
};

struct gml_buffer {
    gml_gpu *gpu;
    VkBuffer handle;
    VkDeviceMemory memory; /* none if it lies within another */
    void *mapped;
    bool coherent;
};

struct gml_image {
    gml_gpu *gpu;
    VkImage handle;
    VkDeviceMemory memory;
    VkImageCreateInfo info;
    gml_format format;
    VkFormatFeatureFlags abilities;
    gml_sampler sampler;
    gml_arena arena;
    gml_monitor *lock; /* of the views, which are made on first use */
    struct gml_known_view *views;
    size_t view_count;
};

VkImageView gml_image_view(const gml_view *view, const gml_shader_binding *declared, gml_error *error);
/* Whether the device can bind the image so. */
bool gml_image_suits(const gml_image *image, const gml_shader_binding *declared, gml_error *error);
VkFormatProperties gml_format_abilities(const gml_gpu *gpu, gml_format format);

/* The best of the `allowed` types, a bit for each; or GML_NO_INDEX. */
uint32_t gml_adapter_memory_type(const gml_adapter *adapter, gml_placement placement, uint32_t allowed);
/* Memory of a placement, for a buffer or an image. */
bool gml_vk_allocate(gml_gpu *gpu, VkMemoryRequirements needs, gml_placement placement, VkDeviceMemory *memory,
                     gml_error *error);

struct gml_kernel {
    gml_gpu *gpu;
    const gml_shader *shader;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    gml_arena arena;
    gml_params statistics;
    uint32_t compiled_lanes;
};

/* What the launches of one submission refer to. */
typedef struct gml_descriptors {
    gml_arena pool_arena, view_arena;
    VkDescriptorPool *pools;
    VkBufferView *texel_views;
    size_t pool_count, texel_view_count;
    size_t pools_used, sets_left, descriptors_left; /* in the last pool that is used */
    VkSampler samplers[GML_SAMPLER_COUNT][2];       /* made on first use: for floats, and for integers */
} gml_descriptors;

VkDescriptorSet gml_descriptors_write(gml_descriptors *descriptors, const gml_launch *launch, gml_error *error);
void gml_descriptors_reset(gml_descriptors *descriptors, gml_gpu *gpu);
void gml_descriptors_destroy(gml_descriptors *descriptors, gml_gpu *gpu);
VkDescriptorType gml_vk_descriptor_type(gml_descriptor descriptor);
VkFormat gml_vk_format(gml_format format);

#define GML_MAX_CHAINED 8

struct gml_commands {
    gml_gpu *gpu;
    gml_queue queue;
    VkCommandPool pool;
    VkCommandBuffer handle;
    VkFence fence;
    VkQueryPool queries;
    gml_descriptors descriptors;
    gml_launch bound;
    VkSemaphore signals[GML_MAX_CHAINED], waits[GML_MAX_CHAINED]; /* it owns the signals */
    uint32_t signal_count, wait_count, stamp_count;
    uint64_t stamps[GML_MAX_STAMPS];
    bool recording, pending;
    gml_error problem;
};

/* Lets the host read what the commands wrote. */
void gml_record_host_barrier(gml_commands *commands);

/* `doing` completes "cannot ...". */
bool gml_vk_check(VkResult result, const char *doing, gml_error *error);
