#include "engine/vulkan/submission.h"

bool submission_make(submission *self, const vulkan_device *device, srcnn_error *error)
{
    VkCommandBufferAllocateInfo commands = {STRUCTURE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = device->command_pool,
                                            .commandBufferCount = 1};
    VkQueryPoolCreateInfo stamps = {STRUCTURE(QUERY_POOL_CREATE_INFO),
                                    .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                    .queryCount = STAMP_COUNT};
    VkFenceCreateInfo fence = {STRUCTURE(FENCE_CREATE_INFO)};
    VkResult result = vulkan.vkAllocateCommandBuffers(device->handle, &commands, &self->commands);
    if (result == VK_SUCCESS)
        result = vulkan.vkCreateQueryPool(device->handle, &stamps, NULL, &self->stamps);
    if (result == VK_SUCCESS)
        result = vulkan.vkCreateFence(device->handle, &fence, NULL, &self->done);
    return vulkan_check(result, "starting", error);
}

/* The commands go with their pool. */
void submission_free(const submission *self, const vulkan_device *device)
{
    vulkan.vkDestroyQueryPool(device->handle, self->stamps, NULL);
    vulkan.vkDestroyFence(device->handle, self->done, NULL);
}

bool submission_begin(const submission *self, srcnn_error *error)
{
    VkCommandBufferBeginInfo once = {STRUCTURE(COMMAND_BUFFER_BEGIN_INFO),
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!vulkan_check(vulkan.vkBeginCommandBuffer(self->commands, &once), "recording work", error))
        return false;
    vulkan.vkCmdResetQueryPool(self->commands, self->stamps, 0, STAMP_COUNT);
    return true;
}

/* Lets the stages that come `next` read, or overwrite, what one stage has written. */
static void barrier(const submission *self, VkPipelineStageFlags stage, VkAccessFlags written,
                    VkPipelineStageFlags next)
{
    VkMemoryBarrier all = {STRUCTURE(MEMORY_BARRIER), .srcAccessMask = written,
                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vulkan.vkCmdPipelineBarrier(self->commands, stage, next, 0, 1, &all, 0, NULL, 0, NULL);
}

void submission_dispatch(const submission *self, const int groups[3])
{
    vulkan.vkCmdDispatch(self->commands, (uint32_t)groups[0], (uint32_t)groups[1],
                         (uint32_t)groups[2]);
    barrier(self, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
}

void submission_copy(const submission *self, const storage *from, const storage *to, size_t offset,
                     size_t size)
{
    VkPipelineStageFlags shaders = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         copies = VK_PIPELINE_STAGE_TRANSFER_BIT;
    barrier(self, shaders, VK_ACCESS_SHADER_WRITE_BIT, copies);
    vulkan.vkCmdCopyBuffer(self->commands, from->buffer, to->buffer, 1,
                           &(VkBufferCopy){.dstOffset = offset, .size = size});
    barrier(self, copies, VK_ACCESS_TRANSFER_WRITE_BIT,
            shaders | copies | VK_PIPELINE_STAGE_HOST_BIT);
}

void submission_stamp(const submission *self, int moment)
{
    vulkan.vkCmdWriteTimestamp(self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->stamps,
                               (uint32_t)moment);
}

bool submission_send(const submission *self, const vulkan_device *device, srcnn_error *error)
{
    VkSubmitInfo work = {STRUCTURE(SUBMIT_INFO), .commandBufferCount = 1,
                         .pCommandBuffers = &self->commands};
    VkResult result = vulkan.vkEndCommandBuffer(self->commands);
    if (result == VK_SUCCESS)
        result = vulkan.vkResetFences(device->handle, 1, &self->done);
    if (result == VK_SUCCESS)
        result = vulkan.vkQueueSubmit(device->queue, 1, &work, self->done);
    return vulkan_check(result, "running the network", error);
}

bool submission_wait(const submission *self, const vulkan_device *device, srcnn_error *error)
{
    return vulkan_check(vulkan.vkWaitForFences(device->handle, 1, &self->done, true, UINT64_MAX),
                        "waiting for the GPU", error);
}

bool submission_add_times(const submission *self, const vulkan_device *device,
                          srcnn_timings *timings, srcnn_error *error)
{
    uint64_t ticks[STAMP_COUNT] = {0};
    VkResult result =
        vulkan.vkGetQueryPoolResults(device->handle, self->stamps, 0, STAMP_COUNT, sizeof ticks,
                                     ticks, sizeof ticks[0], VK_QUERY_RESULT_64_BIT);
    add_gpu_times(timings, ticks, device->card.seconds_a_tick);
    return vulkan_check(result, "reading the GPU's clock", error);
}
