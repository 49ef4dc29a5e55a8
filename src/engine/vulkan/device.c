#include "engine/vulkan/device.h"

#include "engine/vulkan/matrix_extensions.h"

#include <unistd.h>

static bool create_instance(vulkan_device *self, srcnn_error *error)
{
    /* A child of fork() inherits a driver that has started, but not its threads. */
    static _Atomic pid_t driver_process;
    if (driver_process != 0 && driver_process != getpid())
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "Vulkan was in use before fork()");
    driver_process = getpid();

    VkApplicationInfo application = {STRUCTURE(APPLICATION_INFO), .pEngineName = "srcnn",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo wanted = {STRUCTURE(INSTANCE_CREATE_INFO),
                                   .pApplicationInfo = &application};
    VkInstance made;
    VkResult result = vulkan.vkCreateInstance(&wanted, NULL, &made);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE, "no Vulkan driver was found");
    if (!vulkan_check(result, "starting", error))
        return false;
    self->instance = made;
    return true;
}

static bool create_device(vulkan_device *self, srcnn_error *error)
{
    bool converts = self->card.converts;
    const char *extensions[4] = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, MATRIX_EXTENSION};
    uint32_t extension_count = 2;
    if (converts)
        extensions[extension_count++] = SECOND_MATRIX_EXTENSION;
    if (self->card.imports_pages)
        extensions[extension_count++] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    second_matrix_features second = {.type = SECOND_MATRIX_FEATURES, .conversions = true};
    matrix_features first = {
        .type = MATRIX_FEATURES, .next = converts ? &second : NULL, .matrices = true};
    VkPhysicalDeviceVulkan13Features v13 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .pNext = &first, .subgroupSizeControl = true,
                                            .computeFullSubgroups = true, .maintenance4 = true};
    VkPhysicalDeviceVulkan12Features v12 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                            .pNext = &v13, .shaderFloat16 = true,
                                            .vulkanMemoryModel = true};
    VkDeviceQueueCreateInfo queue = {STRUCTURE(DEVICE_QUEUE_CREATE_INFO),
                                     .queueFamilyIndex = self->card.queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){0.5f}};
    VkDeviceCreateInfo wanted = {STRUCTURE(DEVICE_CREATE_INFO),
                                 .pNext = &v12,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = extension_count,
                                 .ppEnabledExtensionNames = extensions};
    VkDevice made;
    if (!vulkan_check(vulkan.vkCreateDevice(self->card.handle, &wanted, NULL, &made), "starting",
                      error))
        return false;
    self->handle = made;
    return true;
}

bool device_open(vulkan_device *self, const engine_host *host, srcnn_error *error)
{
    if (!load_vulkan(error) || !create_instance(self, error) ||
        !card_choose(&self->card, self->instance, host, error) || !create_device(self, error))
        return false;
    vulkan.vkGetDeviceQueue(self->handle, self->card.queue_family, 0, &self->queue);
    self->push_descriptors = (PFN_vkCmdPushDescriptorSetKHR)vulkan.vkGetDeviceProcAddr(
        self->handle, "vkCmdPushDescriptorSetKHR");
    self->describe_pointer = (PFN_vkGetMemoryHostPointerPropertiesEXT)vulkan.vkGetDeviceProcAddr(
        self->handle, "vkGetMemoryHostPointerPropertiesEXT");
    VkCommandPoolCreateInfo wanted = {STRUCTURE(COMMAND_POOL_CREATE_INFO),
                                      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                      .queueFamilyIndex = self->card.queue_family};
    return vulkan_check(
        vulkan.vkCreateCommandPool(self->handle, &wanted, NULL, &self->command_pool), "starting",
        error);
}

void device_wait(const vulkan_device *self)
{
    (void)vulkan.vkDeviceWaitIdle(self->handle);
}

void device_close(vulkan_device *self)
{
    if (self->handle) {
        vulkan.vkDestroyCommandPool(self->handle, self->command_pool, NULL);
        vulkan.vkDestroyDevice(self->handle, NULL);
    }
    if (self->instance)
        vulkan.vkDestroyInstance(self->instance, NULL);
}
