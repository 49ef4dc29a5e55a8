/* Stands between the program and Vulkan's loader, and misbehaves as VULKAN_FAULTS lists.
 * VULKAN_OBJECT_FAULT=N leaves no memory for the Nth call that makes something. */
#include "settings.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool has_dispatched;

static bool fault(const char *name)
{
    return is_listed("VULKAN_FAULTS", name);
}

/* The program gets this library instead, which is linked to the loader for all that it lacks. */
void *dlopen(const char *file, int mode)
{
    Dl_info own;
    if (file && strcmp(file, "libvulkan.so.1") == 0 && dladdr(&has_dispatched, &own))
        file = fault("no_loader") ? "libmissing.so" : own.dli_fname;
    return REAL(dlopen)(file, mode);
}

/* A driver that is unloaded would seem to have leaked all that its globals held. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

static bool has_memory(void)
{
    return !is_due("VULKAN_OBJECT_FAULT");
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define MAKER(name, parameters, arguments)                                          \
    VkResult name parameters                                                        \
    {                                                                               \
        return has_memory() ? REAL(name) arguments : VK_ERROR_OUT_OF_DEVICE_MEMORY; \
    }
#define CREATOR(name, Owner, Info, Made)                                                       \
    MAKER(name, (Owner owner, const Info *info, const VkAllocationCallbacks *how, Made *made), \
          (owner, info, how, made))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CREATOR(vkCreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice)
CREATOR(vkCreateBuffer, VkDevice, VkBufferCreateInfo, VkBuffer)
CREATOR(vkCreateDescriptorSetLayout, VkDevice, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout)
CREATOR(vkCreatePipelineLayout, VkDevice, VkPipelineLayoutCreateInfo, VkPipelineLayout)
CREATOR(vkCreatePipelineCache, VkDevice, VkPipelineCacheCreateInfo, VkPipelineCache)
CREATOR(vkCreateShaderModule, VkDevice, VkShaderModuleCreateInfo, VkShaderModule)
CREATOR(vkCreateCommandPool, VkDevice, VkCommandPoolCreateInfo, VkCommandPool)
CREATOR(vkCreateQueryPool, VkDevice, VkQueryPoolCreateInfo, VkQueryPool)
CREATOR(vkCreateFence, VkDevice, VkFenceCreateInfo, VkFence)
MAKER(vkMapMemory,
      (VkDevice device, VkDeviceMemory memory, VkDeviceSize at, VkDeviceSize size, VkFlags how, void **to),
      (device, memory, at, size, how, to))
MAKER(vkQueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo *work, VkFence done),
      (queue, count, work, done))

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *how, VkPipeline *made)
// clang-format on
{
    if (fault("bad_shader"))
        return VK_ERROR_UNKNOWN;
    return has_memory() ? REAL(vkCreateComputePipelines)(device, cache, count, infos, how, made)
                        : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t across, uint32_t down, uint32_t deep)
{
    has_dispatched = true;
    if (!fault("dropped_work"))
        REAL(vkCmdDispatch)(commands, across, down, deep);
}

/* With NaNs, of either width. All of lavapipe's memory can be mapped. */
static void soil(VkDevice device, VkDeviceMemory memory, VkDeviceSize size)
{
    void *bytes;
    if (REAL(vkMapMemory)(device, memory, 0, size, 0, &bytes) != VK_SUCCESS)
        abort();
    memset(bytes, 0xFF, size);
    REAL(vkUnmapMemory)(device, memory);
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *wanted,
                          const VkAllocationCallbacks *how, VkDeviceMemory *made)
{
    bool imports = wanted->pNext != NULL;
    if (!has_memory() || (imports && fault("no_imports")))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = REAL(vkAllocateMemory)(device, wanted, how, made);
    if (imports && result == VK_SUCCESS && fault("tell_imports"))
        fputs("imported\n", stderr);
    if (!imports && result == VK_SUCCESS && fault("used_memory"))
        soil(device, *made, wanted->allocationSize);
    return result;
}

VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                         uint64_t timeout)
{
    VkResult result = REAL(vkWaitForFences)(device, count, fences, all, timeout);
    return has_dispatched && fault("lost_device") ? VK_ERROR_DEVICE_LOST : result;
}

void vkDestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *how)
{
    if (!fault("forgotten_fence"))
        REAL(vkDestroyFence)(device, fence, how);
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice card, VkPhysicalDeviceProperties2 *all)
{
    REAL(vkGetPhysicalDeviceProperties2)(card, all);
    if (fault("hardware"))
        all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (fault("old_driver"))
        all->properties.apiVersion = VK_API_VERSION_1_2;
}
