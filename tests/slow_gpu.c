#include "slow_gpu.h"

#include "faults.h"
#include "gpu/internal.h"

#include <stdlib.h>

#define WATCHDOG_NS 2e9

static struct {
    PFN_vkCmdDispatchBase dispatch;
    PFN_vkCmdPipelineBarrier barrier;
    PFN_vkCmdWriteTimestamp stamp;
    PFN_vkEndCommandBuffer end;
    PFN_vkQueueSubmit submit;
    PFN_vkGetQueryPoolResults read_stamps;
} real;

typedef struct recording {
    bool slows_next, has_barrier, ends_in_host_barrier, broke_a_rule;
    uint64_t groups;
} recording;

static recording current;
static double group_ns, recorded_ns;
static uint64_t groups_ever;

/* The groups that came before each stamp, by its pool. */
static struct {
    VkQueryPool pool;
    uint64_t groups[GML_MAX_STAMPS];
} stamps[128];

static uint64_t *groups_at_stamps(VkQueryPool pool) {
    size_t i = 0;
    while (stamps[i].pool && stamps[i].pool != pool)
        if (++i == GML_COUNT(stamps))
            abort();
    stamps[i].pool = pool;
    return stamps[i].groups;
}

void slow_down_next_dispatch(void) { current.slows_next = true; }

static VKAPI_ATTR void VKAPI_CALL dispatch_from(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y,
                                                uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
    uint64_t groups = current.slows_next ? (uint64_t)x * y * z : 0;
    current.groups += groups;
    groups_ever += groups;
    current.slows_next = current.ends_in_host_barrier = false;
    real.dispatch(commands, base_x, base_y, base_z, x, y, z);
}

static VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    dispatch_from(commands, 0, 0, 0, x, y, z);
}

static VKAPI_ATTR void VKAPI_CALL barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                                          VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *memory,
                                          uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                          uint32_t image_count, const VkImageMemoryBarrier *images) {
    current.has_barrier = true;
    current.ends_in_host_barrier = count && (memory->dstAccessMask & VK_ACCESS_HOST_READ_BIT);
    real.barrier(commands, from, to, flags, count, memory, buffer_count, buffers, image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL stamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                                        uint32_t index) {
    current.broke_a_rule |= !current.has_barrier;
    groups_at_stamps(pool)[index] = groups_ever;
    real.stamp(commands, stage, pool, index);
}

static void let_time_pass(double ns) {
    for (double until = gml_os_now_ns() + ns; gml_os_now_ns() < until;) {
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL end(VkCommandBuffer commands) {
    if (current.groups)
        gml_log("submission: %llu groups", (unsigned long long)current.groups);
    if (current.broke_a_rule || !current.ends_in_host_barrier || (double)current.groups * group_ns > WATCHDOG_NS)
        lose_the_device();
    else
        recorded_ns += (double)current.groups * group_ns;
    current = (recording){0};
    return real.end(commands);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    let_time_pass(recorded_ns);
    recorded_ns = 0;
    return real.submit(queue, count, info, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL read_stamps(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                                  size_t bytes, void *data, VkDeviceSize stride,
                                                  VkQueryResultFlags flags) {
    VkResult result = real.read_stamps(device, pool, first, count, bytes, data, stride, flags);
    const uint64_t *groups = groups_at_stamps(pool);
    /* Real time would make the tests depend on the machine. lavapipe's tick is 1 ns. */
    uint64_t *ticks = data;
    for (uint64_t i = 1, real_before = ticks[0]; i < count; i++) {
        uint64_t real_ticks = ticks[i] - real_before;
        real_before = ticks[i];
        ticks[i] =
            ticks[i - 1] + (groups[i] > groups[i - 1] ? (groups[i] - groups[i - 1]) * (uint64_t)group_ns : real_ticks);
    }
    return result;
}

void install_slow_gpu(void) {
    const char *group_ms = getenv("GML_GROUP_MS");
    group_ns = group_ms ? strtod(group_ms, NULL) * GML_MS : 0;
    vkCmdDispatch = dispatch;
    WRAP(vkCmdDispatchBase, dispatch, dispatch_from);
    WRAP(vkCmdPipelineBarrier, barrier, barrier);
    WRAP(vkCmdWriteTimestamp, stamp, stamp);
    WRAP(vkEndCommandBuffer, end, end);
    WRAP(vkQueueSubmit, submit, submit);
    WRAP(vkGetQueryPoolResults, read_stamps, read_stamps);
}
