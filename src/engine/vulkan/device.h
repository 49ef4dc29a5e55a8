/* A card that has been opened, and its one queue. */
#pragma once

#include "engine/vulkan/card.h"

typedef struct vulkan_device {
    VkInstance instance;
    card card;
    VkDevice handle;
    VkQueue queue;
    VkCommandPool command_pool;
    PFN_vkCmdPushDescriptorSetKHR push_descriptors;
    PFN_vkGetMemoryHostPointerPropertiesEXT describe_pointer; /* if the card imports pages */
} vulkan_device;

/* Fills a zeroed device, which must be closed even if this fails. */
bool device_open(vulkan_device *self, const engine_host *host, srcnn_error *error);

/* Until nothing is in use, or the device is lost, which allows as much. */
void device_wait(const vulkan_device *self);

void device_close(vulkan_device *self);
