/* The commands that a submission can hold. */
#include "gpu/internal.h"

#include <string.h>

static bool same_views(const gml_view *a, const gml_view *b, size_t count) {
    bool same = true;
    for (const gml_view *end = a + count; same && a < end; a++, b++)
        same = a->buffer == b->buffer && a->offset == b->offset && a->bytes == b->bytes &&
               memcmp(&a->use, &b->use, sizeof a->use) == 0;
    return same;
}

static bool binds_the_same(const gml_launch *a, const gml_launch *b) {
    return a->kernel == b->kernel && same_views(a->views, b->views, GML_MAX_SLOTS) &&
           (a->elements == b->elements || same_views(a->elements, b->elements, a->kernel->shader->element_count));
}

void gml_record_launch(gml_commands *commands, const gml_launch *launch) {
    if (!commands->recording)
        return;
    const gml_kernel *kernel = launch->kernel;
    if (!binds_the_same(&commands->bound, launch)) {
        VkDescriptorSet set = gml_descriptors_write(&commands->descriptors, launch, &commands->problem);
        if (!set)
            return;
        if (commands->bound.kernel != kernel)
            vkCmdBindPipeline(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
        vkCmdBindDescriptorSets(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &set, 0, NULL);
        commands->bound = *launch;
    }
    if (launch->push.size)
        vkCmdPushConstants(commands->handle, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           (uint32_t)launch->push.size, launch->push.data);
    if (launch->indirect.buffer)
        vkCmdDispatchIndirect(commands->handle, launch->indirect.buffer->handle, launch->indirect.offset);
    else if (launch->base[0] || launch->base[1] || launch->base[2])
        vkCmdDispatchBase(commands->handle, launch->base[0], launch->base[1], launch->base[2], launch->grid[0],
                          launch->grid[1], launch->grid[2]);
    else
        vkCmdDispatch(commands->handle, launch->grid[0], launch->grid[1], launch->grid[2]);
}

void gml_record_copy(gml_commands *commands, gml_view from, gml_view to) {
    if (commands->recording)
        vkCmdCopyBuffer(commands->handle, from.buffer->handle, to.buffer->handle, 1,
                        &(VkBufferCopy){from.offset, to.offset, from.bytes});
}

void gml_record_fill(gml_commands *commands, gml_view to, uint32_t word) {
    if (commands->recording)
        vkCmdFillBuffer(commands->handle, to.buffer->handle, to.offset, to.bytes, word);
}

static void record_barrier(gml_commands *commands, unsigned scope, bool to_host) {
    static const struct {
        VkPipelineStageFlags stage;
        VkAccessFlags reads, writes;
    } kinds[] = {
        {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT,
         VK_ACCESS_SHADER_WRITE_BIT},
        {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
        {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT, 0},
    };
    if (commands->queue == GML_QUEUE_TRANSFER)
        scope = GML_SCOPE_TRANSFER;
    VkPipelineStageFlags stages = 0;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .dstAccessMask = to_host ? VK_ACCESS_HOST_READ_BIT : 0};
    for (size_t i = 0; i < GML_COUNT(kinds); i++)
        if (scope & (1U << i)) {
            stages |= kinds[i].stage;
            barrier.srcAccessMask |= kinds[i].writes;
            barrier.dstAccessMask |= to_host ? 0 : kinds[i].reads | kinds[i].writes;
        }
    if (commands->recording)
        vkCmdPipelineBarrier(commands->handle, stages, to_host ? VK_PIPELINE_STAGE_HOST_BIT : stages, 0, 1, &barrier, 0,
                             NULL, 0, NULL);
}

void gml_record_barrier(gml_commands *commands, unsigned scope) { record_barrier(commands, scope, false); }

void gml_record_host_barrier(gml_commands *commands) { record_barrier(commands, GML_SCOPE_ALL, true); }

uint32_t gml_record_stamp(gml_commands *commands) {
    if (commands->recording)
        vkCmdWriteTimestamp(commands->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, commands->queries,
                            commands->stamp_count);
    return commands->stamp_count++;
}

void gml_record_label(gml_commands *commands, const char *label) {
    if (!commands->recording || !vkCmdBeginDebugUtilsLabelEXT)
        return;
    /* RenderDoc captures the submissions between these markers; other tools show them as plain text. */
    VkDebugUtilsLabelEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                 .pLabelName = label ? "capture-marker,begin_capture" : "capture-marker,end_capture"};
    vkCmdInsertDebugUtilsLabelEXT(commands->handle, &info);
    info.pLabelName = label;
    if (label)
        vkCmdBeginDebugUtilsLabelEXT(commands->handle, &info);
    else
        vkCmdEndDebugUtilsLabelEXT(commands->handle);
}
