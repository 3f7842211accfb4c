/* The life of a submission: begin, submit, wait. */
#include "gpu/internal.h"

#include <stdlib.h>

/* After this long, the 25 to 40 us that waking up takes on an H100 no longer matter. */
#define POLLING_NS (20 * GML_MS)

#define WAIT_SLICE_NS 100000000ULL
#define SLICES_AFTER_INTERRUPT 20

/* In slices, so that an interrupt is seen. The patience is far past any watchdog: only a hung device exhausts it. */
static VkResult wait_for_fence(const gml_commands *commands) {
    const gml_gpu *gpu = commands->gpu;
    VkResult result = VK_TIMEOUT;
    unsigned left = gml_gpu_device(gpu)->type == GML_CPU ? 36000 : 1200;
    for (; result == VK_TIMEOUT && left && !gml_gpu_is_hung(gpu); left--) {
        result = vkWaitForFences(gpu->device, 1, &commands->fence, VK_TRUE, WAIT_SLICE_NS);
        if (result == VK_TIMEOUT && !gml_gpu_may_go_on(gpu, &(gml_error){0}))
            left = GML_MIN(left, SLICES_AFTER_INTERRUPT);
    }
    return result;
}

static bool build_commands(gml_commands *commands, gml_error *error) {
    VkDevice device = commands->gpu->device;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = commands->gpu->families[commands->queue].index};
    if (!gml_vk_check(vkCreateCommandPool(device, &pool, NULL, &commands->pool), "create a command pool", error))
        return false;
    const VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = commands->pool, .commandBufferCount = 1};
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return gml_vk_check(vkAllocateCommandBuffers(device, &buffer, &commands->handle), "allocate commands", error) &&
           gml_vk_check(vkCreateFence(device, &fence, NULL, &commands->fence), "create a fence", error);
}

gml_commands *gml_commands_create(gml_gpu *gpu, gml_queue queue, gml_error *error) {
    gml_commands *commands = gml_allocate(1, sizeof *commands);
    commands->gpu = gpu;
    commands->queue = queue;
    if (build_commands(commands, error))
        return commands;
    gml_commands_destroy(commands);
    return NULL;
}

static void forget(gml_commands *commands) {
    gml_error ignored;
    gml_commands_wait(commands, &ignored);
    while (commands->signal_count)
        vkDestroySemaphore(commands->gpu->device, commands->signals[--commands->signal_count], NULL);
    commands->wait_count = commands->stamp_count = 0;
    commands->bound.kernel = NULL;
    commands->problem.text[0] = 0;
}

void gml_commands_destroy(gml_commands *commands) {
    if (!commands)
        return;
    forget(commands);
    VkDevice device = commands->gpu->device;
    vkDestroyCommandPool(device, commands->pool, NULL);
    vkDestroyQueryPool(device, commands->queries, NULL);
    vkDestroyFence(device, commands->fence, NULL);
    gml_descriptors_destroy(&commands->descriptors, commands->gpu);
    free(commands);
}

gml_queue gml_commands_queue(const gml_commands *commands) { return commands->queue; }

void gml_commands_begin(gml_commands *commands, uint32_t max_stamps) {
    forget(commands);
    VkDevice device = commands->gpu->device;
    gml_error *problem = &commands->problem;
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = GML_MAX_STAMPS};
    commands->recording =
        (!gml_gpu_is_lost(commands->gpu) || gml_vk_check(VK_ERROR_DEVICE_LOST, "record commands", problem)) &&
        (!max_stamps || commands->queries ||
         gml_vk_check(vkCreateQueryPool(device, &queries, NULL, &commands->queries), "create timestamps", problem)) &&
        gml_vk_check(vkResetCommandPool(device, commands->pool, 0), "reset commands", problem) &&
        gml_vk_check(vkBeginCommandBuffer(commands->handle, &begin), "record commands", problem);
    if (!commands->recording)
        return;
    gml_descriptors_reset(&commands->descriptors, commands->gpu);
    if (max_stamps && commands->queue != GML_QUEUE_TRANSFER)
        vkCmdResetQueryPool(commands->handle, commands->queries, 0, max_stamps);
    gml_record_barrier(commands, GML_SCOPE_ALL);
}

void gml_commands_chain(gml_commands *earlier, gml_commands *later) {
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    if (earlier->signal_count == GML_MAX_CHAINED || later->wait_count == GML_MAX_CHAINED)
        gml_error_set(&earlier->problem, false, "a step is tied to more than %d on other queues", GML_MAX_CHAINED);
    else if (gml_vk_check(vkCreateSemaphore(earlier->gpu->device, &info, NULL, &semaphore), "create a semaphore",
                          &earlier->problem))
        earlier->signals[earlier->signal_count++] = later->waits[later->wait_count++] = semaphore;
}

void gml_commands_end(gml_commands *commands) {
    if (!commands->recording)
        return;
    gml_record_host_barrier(commands);
    gml_vk_check(vkEndCommandBuffer(commands->handle), "record commands", &commands->problem);
    commands->recording = false;
}

bool gml_commands_submit(gml_commands *commands, gml_error *error) {
    gml_gpu *gpu = commands->gpu;
    gml_commands_end(commands);
    if (commands->problem.text[0]) {
        *error = commands->problem;
        return false;
    }
    if (commands->stamp_count && commands->queue == GML_QUEUE_TRANSFER)
        vkResetQueryPoolEXT(gpu->device, commands->queries, 0, commands->stamp_count);
    VkPipelineStageFlags stages[GML_MAX_CHAINED];
    for (size_t i = 0; i < GML_MAX_CHAINED; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .waitSemaphoreCount = commands->wait_count,
                                 .pWaitSemaphores = commands->waits,
                                 .pWaitDstStageMask = stages,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands->handle,
                                 .signalSemaphoreCount = commands->signal_count,
                                 .pSignalSemaphores = commands->signals};
    gml_monitor_lock(gpu->state->lock);
    VkResult result = gpu->state->lost ? VK_ERROR_DEVICE_LOST
                                       : vkQueueSubmit(gpu->queues[commands->queue], 1, &submit, commands->fence);
    gpu->state->lost = result == VK_ERROR_DEVICE_LOST;
    gml_monitor_unlock(gpu->state->lock);
    commands->pending = result == VK_SUCCESS;
    return gml_vk_check(result, "submit work", error);
}

bool gml_commands_sleep_on(gml_commands *commands, gml_error *error) {
    if (!commands->pending)
        return true;
    commands->pending = false;
    gml_gpu *gpu = commands->gpu;
    VkResult result = wait_for_fence(commands);
    if (result == VK_SUCCESS)
        result = vkResetFences(gpu->device, 1, &commands->fence);
    if (result != VK_SUCCESS) {
        gml_monitor_lock(gpu->state->lock);
        gpu->state->lost = true;
        gpu->state->hung |= result == VK_TIMEOUT;
        gml_monitor_unlock(gpu->state->lock);
    } else if (commands->stamp_count) {
        result = vkGetQueryPoolResults(gpu->device, commands->queries, 0, commands->stamp_count,
                                       sizeof commands->stamps, commands->stamps, sizeof commands->stamps[0],
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
    return gml_vk_check(result, "finish the work", error);
}

bool gml_commands_wait(gml_commands *commands, gml_error *error) {
    const double end_ns = gml_os_now_ns() + POLLING_NS;
    bool polls = commands->pending && gml_gpu_is_polled(commands->gpu);
    while (polls && gml_os_now_ns() < end_ns)
        polls = vkGetFenceStatus(commands->gpu->device, commands->fence) == VK_NOT_READY;
    return gml_commands_sleep_on(commands, error);
}

bool gml_commands_run(gml_commands *commands, gml_error *error) {
    return gml_commands_submit(commands, error) && gml_commands_wait(commands, error);
}

static uint64_t valid_bits(const gml_commands *commands) {
    return UINT64_MAX >> (64 - commands->gpu->families[commands->queue].timestamp_bits);
}

uint64_t gml_commands_ticks(const gml_commands *commands, uint32_t from, uint32_t to) {
    return (commands->stamps[to] - commands->stamps[from]) & valid_bits(commands);
}

int64_t gml_commands_ticks_since(const gml_commands *origin, const gml_commands *commands, uint32_t stamp) {
    uint64_t mask = valid_bits(origin) & valid_bits(commands);
    uint64_t later = (commands->stamps[stamp] - origin->stamps[0]) & mask;
    return later <= mask / 2 ? (int64_t)later : -(int64_t)(mask - later) - 1;
}
