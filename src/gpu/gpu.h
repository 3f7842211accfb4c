/* Devices, memory, kernels and commands. This folder alone names Vulkan. Destroy functions accept NULL. */
#pragma once

#include "case/case.h"
#include "gpu/usage.h"
#include "shader/shader.h"

#include <signal.h>

/* ---- Devices ---- */

typedef struct gml_vulkan gml_vulkan;
typedef struct gml_gpu gml_gpu;

typedef struct gml_vulkan_desc {
    bool validation, labels;
    const volatile sig_atomic_t *interrupted; /* optional: once it is set, no wait lasts more than 2 s longer */
    void (*after_loading)(void); /* for tests: after the global functions, and again after the instance's */
} gml_vulkan_desc;

/* Fails unless there is at least one device with Vulkan 1.1 and a compute queue. */
gml_vulkan *gml_vulkan_create(const gml_vulkan_desc *desc, gml_error *error);
void gml_vulkan_destroy(gml_vulkan *vulkan);
size_t gml_vulkan_device_count(const gml_vulkan *vulkan);
/* Lowering its limits or features before gml_gpu_create makes a weaker device. */
gml_device *gml_vulkan_device(gml_vulkan *vulkan, size_t index);
/* True, with the first one, if the validation layers reported an error since the last call. */
bool gml_vulkan_take_validation_error(gml_vulkan *vulkan, gml_error *error);

/* `main_queue` is GML_QUEUE_COMPUTE or GML_QUEUE_GRAPHICS; a device that lacks it uses the other. A graphics
   queue stays closed unless it is asked for, or is the main or the second one: merely opening it halves the shared
   memory that NVIDIA's driver gives a compute unit, on every queue. */
gml_gpu *gml_gpu_create(gml_vulkan *vulkan, size_t index, gml_queue main_queue, bool with_every_queue, bool robust,
                        gml_error *error);
bool gml_gpu_left_queue_closed(const gml_gpu *gpu, gml_queue queue);
/* Another device object on the same hardware, with robust buffer access. If either is lost or hangs, both do. */
gml_gpu *gml_gpu_create_robust(gml_gpu *gpu, gml_error *error);
void gml_gpu_destroy(gml_gpu *gpu);
const gml_device *gml_gpu_device(const gml_gpu *gpu);
gml_queue gml_gpu_main_queue(const gml_gpu *gpu);
bool gml_gpu_queue_has_stamps(const gml_gpu *gpu, gml_queue queue);
/* Whether gml_commands_wait polls. */
bool gml_gpu_is_polled(const gml_gpu *gpu);
/* Fails after an interrupt. */
bool gml_gpu_may_go_on(const gml_gpu *gpu, gml_error *error);
/* After a lost device or an endless wait, nothing more can run. */
bool gml_gpu_is_lost(const gml_gpu *gpu);
/* After an endless wait, destroying it would never return either. */
bool gml_gpu_is_hung(const gml_gpu *gpu);

/* ---- Memory ---- */

typedef struct gml_buffer gml_buffer;
typedef struct gml_image gml_image;

/* Running out of memory is `unsupported`. */
gml_buffer *gml_buffer_create(gml_gpu *gpu, uint64_t bytes, gml_placement placement, gml_error *error);
/* A part of a device-local buffer's memory, at a multiple of 64 KiB. `whole` must outlive it. */
gml_buffer *gml_buffer_create_within(const gml_buffer *whole, uint64_t offset, uint64_t bytes, gml_error *error);
void gml_buffer_destroy(gml_buffer *buffer);
void *gml_buffer_mapped(const gml_buffer *buffer);     /* NULL for GML_DEVICE_LOCAL */
uint64_t gml_buffer_address(const gml_buffer *buffer); /* needs GML_FEATURE_BUFFER_ADDRESS */
/* Call before the host reads and after it writes; they matter on memory that is not coherent. */
void gml_buffer_invalidate(const gml_buffer *buffer);
void gml_buffer_flush(const gml_buffer *buffer);

/* From the resource of its first mip. For the main queue only. Each mip's first use must be gml_record_image_load. */
gml_image *gml_image_create(gml_gpu *gpu, const gml_resource_desc *desc, gml_error *error);
void gml_image_destroy(gml_image *image);

typedef struct gml_view {
    gml_buffer *buffer;
    uint64_t offset, bytes;
    gml_image *image;
    gml_format format; /* when bound as a texel buffer */
    uint32_t mip;      /* the level whose texels the buffer holds, and the first that is bound */
    gml_image_use use;
} gml_view;

/* ---- Kernels ---- */

typedef struct gml_kernel gml_kernel;

/* Thread-safe. A need that the device does not meet is `unsupported`. The shader must outlive the kernel. */
gml_kernel *gml_kernel_create(gml_gpu *gpu, const gml_shader *shader, uint32_t subgroup_size, gml_error *error);
void gml_kernel_destroy(gml_kernel *kernel);
const gml_shader *gml_kernel_shader(const gml_kernel *kernel);
/* What the driver tells of the compiled code, under its own names. They live as long as the kernel. */
gml_params gml_kernel_statistics(const gml_kernel *kernel);
/* The lanes of the subgroups that the driver says it compiled for, or 0. */
uint32_t gml_kernel_compiled_lanes(const gml_kernel *kernel);

typedef struct gml_launch {
    const gml_kernel *kernel;
    gml_view views[GML_MAX_SLOTS]; /* by binding */
    gml_bytes push;
    uint32_t grid[3], base[3]; /* the number of workgroups, and the id of the first */
    gml_view indirect;
    const gml_view *elements; /* of the arrays of descriptors */
} gml_launch;

/* A binding's views: its one, or its array's. */
static inline const gml_view *gml_launch_views(const gml_launch *launch, const gml_shader_binding *binding) {
    return binding->length ? &launch->elements[binding->first_element] : &launch->views[binding->slot];
}

/* Whether the views and push constants suit the kernel and the device. */
bool gml_launch_check(const gml_launch *launch, gml_error *error);

/* ---- Commands ---- */

/* One submission's commands. A failure while recording surfaces in gml_commands_submit. Different gml_commands may
   be used on different threads. */
typedef struct gml_commands gml_commands;

#define GML_MAX_STAMPS 1024

/* The kinds of work that a barrier orders. */
enum { GML_SCOPE_SHADER = 1, GML_SCOPE_TRANSFER = 2, GML_SCOPE_INDIRECT = 4, GML_SCOPE_ALL = 7 };

gml_commands *gml_commands_create(gml_gpu *gpu, gml_queue queue, gml_error *error);
void gml_commands_destroy(gml_commands *commands);
gml_queue gml_commands_queue(const gml_commands *commands);
/* Forgets what was recorded. The commands start after the queue's earlier ones, and the host sees what they write. */
void gml_commands_begin(gml_commands *commands, uint32_t max_stamps);
/* Makes `later` wait, on the device, for `earlier`, which is submitted first. Holds until either begins again. */
void gml_commands_chain(gml_commands *earlier, gml_commands *later);
/* Ends the recording now rather than in gml_commands_submit, which may be timed. */
void gml_commands_end(gml_commands *commands);
/* What was recorded may be submitted again after a wait. */
bool gml_commands_submit(gml_commands *commands, gml_error *error);
/* These two are true at once if nothing is pending. The first polls for a while, since waking up takes long and varies.
 */
bool gml_commands_wait(gml_commands *commands, gml_error *error);
bool gml_commands_sleep_on(gml_commands *commands, gml_error *error);
bool gml_commands_run(gml_commands *commands, gml_error *error); /* submits and waits */
/* Timer ticks between two stamps, after the wait. */
uint64_t gml_commands_ticks(const gml_commands *commands, uint32_t from, uint32_t to);
/* From the first stamp of `origin` to one of `commands`, on a device with a common clock. It may be negative. */
int64_t gml_commands_ticks_since(const gml_commands *origin, const gml_commands *commands, uint32_t stamp);

void gml_record_launch(gml_commands *commands, const gml_launch *launch);
void gml_record_copy(gml_commands *commands, gml_view from, gml_view to); /* from.bytes */
void gml_record_fill(gml_commands *commands, gml_view to, uint32_t word);
void gml_record_image_load(gml_commands *commands, gml_view view);  /* its buffer's texels into its image */
void gml_record_image_store(gml_commands *commands, gml_view view); /* and back */
void gml_record_barrier(gml_commands *commands, unsigned scope);
/* Opens a label for profilers, or closes it with NULL. It does nothing unless `labels` were asked for and offered. */
void gml_record_label(gml_commands *commands, const char *label);
/* The time at which everything before it has finished. */
uint32_t gml_record_stamp(gml_commands *commands);
