/* Vulkan's functions, from a loader that is opened at run time. */
#pragma once

#include "base/loader.h"

#include <vulkan/vulkan_core.h>

/* clang-format off */
#define VULKAN_FUNCTIONS(F) \
    F(vkCreateInstance) F(vkDestroyInstance) F(vkGetInstanceProcAddr) F(vkGetDeviceProcAddr) \
    F(vkEnumeratePhysicalDevices) F(vkEnumerateDeviceExtensionProperties) \
    F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceFeatures2) \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceQueueFamilyProperties) \
    F(vkCreateDevice) F(vkDestroyDevice) F(vkDeviceWaitIdle) F(vkGetDeviceQueue) F(vkQueueSubmit) \
    F(vkCreateBuffer) F(vkDestroyBuffer) F(vkGetBufferMemoryRequirements) F(vkBindBufferMemory) \
    F(vkAllocateMemory) F(vkFreeMemory) F(vkMapMemory) \
    F(vkCreateDescriptorSetLayout) F(vkDestroyDescriptorSetLayout) \
    F(vkCreatePipelineLayout) F(vkDestroyPipelineLayout) \
    F(vkCreateShaderModule) F(vkDestroyShaderModule) \
    F(vkCreatePipelineCache) F(vkDestroyPipelineCache) F(vkGetPipelineCacheData) \
    F(vkCreateComputePipelines) F(vkDestroyPipeline) \
    F(vkCreateCommandPool) F(vkDestroyCommandPool) F(vkResetCommandPool) \
    F(vkAllocateCommandBuffers) \
    F(vkBeginCommandBuffer) F(vkEndCommandBuffer) \
    F(vkCreateFence) F(vkDestroyFence) F(vkResetFences) F(vkWaitForFences) \
    F(vkCreateQueryPool) F(vkDestroyQueryPool) F(vkGetQueryPoolResults) \
    F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkCmdPipelineBarrier) F(vkCmdCopyBuffer) \
    F(vkCmdBindPipeline) F(vkCmdPushConstants) F(vkCmdDispatch)
/* clang-format on */

DECLARE_LIBRARY(vulkan, VULKAN_FUNCTIONS);

#define STRUCTURE(type) .sType = VK_STRUCTURE_TYPE_##type

/* Fails as DEVICE if a call has. `doing` follows "while". */
bool vulkan_check(VkResult result, const char *doing, srcnn_error *error);
