/* A device's facts, as plain data. A count of 0 means that the driver does not tell. */
#pragma once

#include "base/text.h"

/* X(name, words for the user). Shaders see each as the macro HAS_<name>, 0 or 1. */
#define GML_FEATURES(X)                                                                                                \
    X(FLOAT16, "16-bit floats")                                                                                        \
    X(FLOAT64, "64-bit floats")                                                                                        \
    X(INT8, "8-bit integers")                                                                                          \
    X(INT16, "16-bit integers")                                                                                        \
    X(INT64, "64-bit integers")                                                                                        \
    X(STORAGE_8, "8-bit storage")                                                                                      \
    X(STORAGE_16, "16-bit storage")                                                                                    \
    X(INT64_ATOMICS, "64-bit atomics")                                                                                 \
    X(FLOAT_ATOMIC_ADD, "atomic float addition")                                                                       \
    X(SCALAR_LAYOUT, "scalar block layout")                                                                            \
    X(MEMORY_MODEL, "the Vulkan memory model")                                                                         \
    X(SUBGROUP_VOTE, "subgroup vote")                                                                                  \
    X(SUBGROUP_ARITHMETIC, "subgroup arithmetic")                                                                      \
    X(SUBGROUP_BALLOT, "subgroup ballot")                                                                              \
    X(SUBGROUP_SHUFFLE, "subgroup shuffle")                                                                            \
    X(SUBGROUP_SHUFFLE_RELATIVE, "relative subgroup shuffle")                                                          \
    X(SUBGROUP_CLUSTERED, "clustered subgroup operations")                                                             \
    X(SUBGROUP_QUAD, "subgroup quad operations")                                                                       \
    X(FIXED_SUBGROUPS, "full subgroups of a known size")                                                               \
    X(UNIFORM_8, "8-bit uniforms")                                                                                     \
    X(UNIFORM_16, "16-bit uniforms")                                                                                   \
    X(PUSH_8, "8-bit push constants")                                                                                  \
    X(PUSH_16, "16-bit push constants")                                                                                \
    X(FLOAT64_ATOMIC_ADD, "atomic 64-bit float addition")                                                              \
    X(BUFFER_ADDRESS, "buffer device addresses")                                                                       \
    X(VARIABLE_POINTERS, "variable pointers")                                                                          \
    X(IMAGE_READ_WITHOUT_FORMAT, "image reads without a format")                                                       \
    X(IMAGE_WRITE_WITHOUT_FORMAT, "image writes without a format")                                                     \
    X(IMAGE_GATHER, "extended image gathers")                                                                          \
    X(CUBE_ARRAYS, "arrays of cube maps")                                                                              \
    X(INDEXED_BUFFERS, "variable indices into arrays of buffers")                                                      \
    X(INDEXED_SAMPLED_IMAGES, "variable indices into arrays of sampled images or samplers")                            \
    X(INDEXED_STORAGE_IMAGES, "variable indices into arrays of storage images")                                        \
    X(INDEXED_TEXEL_BUFFERS, "variable indices into arrays of texel buffers")                                          \
    X(DESCRIPTOR_INDEXING, "descriptor indexing")                                                                      \
    X(NONUNIFORM_UNIFORM_BUFFERS, "non-uniform indices into arrays of uniform buffers")                                \
    X(NONUNIFORM_STORAGE_BUFFERS, "non-uniform indices into arrays of storage buffers")                                \
    X(NONUNIFORM_SAMPLED_IMAGES, "non-uniform indices into arrays of sampled images")                                  \
    X(NONUNIFORM_STORAGE_IMAGES, "non-uniform indices into arrays of storage images")                                  \
    X(NONUNIFORM_TEXEL_BUFFERS, "non-uniform indices into arrays of texel buffers")                                    \
    X(INTEGER_DOT, "integer dot products")                                                                             \
    X(SHADER_CLOCK, "the shader clock")                                                                                \
    X(EXPLICIT_SHARED_LAYOUT, "explicit layout of shared memory")                                                      \
    X(COOPERATIVE_MATRIX, "cooperative matrices")                                                                      \
    X(COOPERATIVE_MATRIX_NV, "NVIDIA's cooperative matrices")                                                          \
    X(EXPLICIT_SHARED_LAYOUT_8, "8-bit types in an explicit layout of shared memory")                                  \
    X(EXPLICIT_SHARED_LAYOUT_16, "16-bit types in an explicit layout of shared memory")                                \
    X(FLOAT_CONTROLS, "float controls")                                                                                \
    X(FLOAT_CONTROLS_2, "fast-math controls")                                                                          \
    X(FLOAT16_VECTOR_ATOMICS, "atomics on vectors of 16-bit floats")                                                   \
    X(BFLOAT16, "bfloat16")                                                                                            \
    X(BFLOAT16_DOT, "bfloat16 dot products")                                                                           \
    X(BFLOAT16_MATRICES, "cooperative matrices of bfloat16")                                                           \
    X(FLOAT8, "8-bit floats")                                                                                          \
    X(FLOAT8_MATRICES, "cooperative matrices of 8-bit floats")                                                         \
    X(MAXIMAL_RECONVERGENCE, "maximal reconvergence")                                                                  \
    X(UNIFORM_CONTROL_FLOW, "subgroup-uniform control flow")                                                           \
    X(SUBGROUP_ROTATE, "subgroup rotation")                                                                            \
    X(QUAD_CONTROL, "quad control")                                                                                    \
    X(EXPECT_ASSUME, "expect and assume hints")                                                                        \
    X(REPLICATED_COMPOSITES, "replicated composites")                                                                  \
    X(UNTYPED_POINTERS, "untyped pointers")                                                                            \
    X(RELAXED_INSTRUCTIONS, "forward references in debug information")                                                 \
    X(INDEXING_64, "64-bit indexing")                                                                                  \
    X(WORKGROUP_MATRICES, "cooperative matrices that span a workgroup")                                                \
    X(FLEXIBLE_MATRICES, "cooperative matrices of flexible sizes")                                                     \
    X(MATRIX_REDUCTIONS, "reductions of cooperative matrices")                                                         \
    X(MATRIX_CONVERSIONS, "conversions of cooperative matrices")                                                       \
    X(MATRIX_PER_ELEMENT, "per-element operations on cooperative matrices")                                            \
    X(MATRIX_TENSORS, "tensor addressing of cooperative matrices")                                                     \
    X(MATRIX_BLOCK_LOADS, "block loads of cooperative matrices")

typedef enum gml_feature {
#define GML_FEATURE_ENUMERATOR(name, words) GML_FEATURE_##name,
    GML_FEATURES(GML_FEATURE_ENUMERATOR) GML_FEATURE_COUNT
} gml_feature;

#define GML_FLOAT_WIDTH_COUNT 3 /* 16, 32 and 64 bits */
#define GML_FLOAT_MODE_COUNT 5  /* SPIR-V's execution modes, from DenormPreserve to RoundingModeRTZ */
typedef enum gml_atomic_kind {
    GML_ATOMIC_EXCHANGE,
    GML_ATOMIC_ADD,
    GML_ATOMIC_MIN_MAX,
    GML_ATOMIC_KIND_COUNT
} gml_atomic_kind;
typedef enum gml_atomic_place {
    GML_IN_BUFFERS,
    GML_IN_SHARED_MEMORY,
    GML_IN_IMAGES,
    GML_ATOMIC_PLACE_COUNT
} gml_atomic_place;

/* What a device can do with floats, or what a shader needs it to. */
typedef struct gml_float_support {
    bool modes[GML_FLOAT_MODE_COUNT][GML_FLOAT_WIDTH_COUNT];
    bool atomics[GML_ATOMIC_KIND_COUNT][GML_ATOMIC_PLACE_COUNT][GML_FLOAT_WIDTH_COUNT];
} gml_float_support;

#define GML_VENDOR_NVIDIA 0x10de

/* In the order of preference. */
typedef enum gml_device_type { GML_DISCRETE, GML_INTEGRATED, GML_VIRTUAL, GML_OTHER, GML_CPU } gml_device_type;

typedef enum gml_placement {
    GML_DEVICE_LOCAL,
    GML_DEVICE_LOCAL_VISIBLE, /* device memory that the host can map */
    GML_HOST_COHERENT,
    GML_HOST_CACHED,
    GML_PLACEMENT_COUNT
} gml_placement;

typedef enum gml_queue {
    GML_QUEUE_MAIN,   /* the measuring queue */
    GML_QUEUE_SECOND, /* another one that can compute */
    GML_QUEUE_TRANSFER,
    GML_QUEUE_COMPUTE, /* these two name a family, and one of them is the measuring queue */
    GML_QUEUE_GRAPHICS,
    GML_QUEUE_COUNT
} gml_queue;

typedef struct gml_heap {
    uint64_t bytes;
    bool device_local;
} gml_heap;

/* A cooperative product of an m x k by a k x n matrix. */
typedef struct gml_matrix_shape {
    uint32_t m, n, k;
} gml_matrix_shape;

typedef struct gml_device {
    char name[256];
    gml_device_type type;
    uint32_t vendor_id, device_id;
    gml_label api_version, driver;
    uint32_t max_spirv_version; /* as in a module's header */

    gml_heap heaps[16];
    uint32_t heap_count;
    uint64_t budget_bytes[GML_PLACEMENT_COUNT]; /* 0 where the device has no such memory */

    bool has[GML_FEATURE_COUNT];
    gml_float_support floats;
    gml_matrix_shape half_shapes[8]; /* those in which a subgroup multiplies f16 and sums in f32 */
    uint32_t half_shape_count;
    bool has_queue[GML_QUEUE_COUNT];
    uint32_t subgroup_size, min_subgroup_size, max_subgroup_size;
    bool lanes_were_counted; /* since the driver cannot pin them: see execute/lanes.h */

    uint32_t max_workgroup_threads, max_workgroup[3], max_grid[3];
    uint32_t max_shared_bytes, max_push_bytes, max_uniform_bytes, max_storage_buffers;
    uint32_t max_texel_count, max_image_2d, max_image_3d;
    uint64_t max_buffer_bytes; /* of one binding */

    uint32_t timestamp_bits; /* of the measuring queue */
    double timestamp_period_ns;
    bool has_common_clock; /* stamps can be compared between submissions, on all queues */

    uint32_t compute_units, cores, registers_per_unit, subgroups_per_unit, clock_mhz;
} gml_device;

const char *gml_feature_name(gml_feature feature);
const char *gml_feature_words(gml_feature feature);
const char *gml_device_type_name(gml_device_type type);
const char *gml_placement_name(gml_placement placement);
const char *gml_queue_name(gml_queue queue);

/* The largest power of two that one binding holds and of which several buffers fit the memory budget. */
uint64_t gml_device_comfortable_size(const gml_device *device);
/* Of the device's own memory, what may be held beyond a case's needs without crowding others out. */
uint64_t gml_device_usable_bytes(const gml_device *device);
/* The memory most like an application's own: cached by the host, where the device has such. */
gml_placement gml_device_host_memory(const gml_device *device);
/* Half the time after which a watchdog may reset it; 0 if none does. */
double gml_device_safe_submission_ns(const gml_device *device);
/* The workgroup size of a shader that has no reason to choose one. */
uint32_t gml_device_default_workgroup(const gml_device *device);
/* The lanes of a subgroup if the engine can fix them, else a lower bound. Shaders see it as SUBGROUP_SIZE. */
uint32_t gml_device_sure_lanes(const gml_device *device);
