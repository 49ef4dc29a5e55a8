/* Buffers that only ever grow. */
#pragma once

#include "engine/vulkan/device.h"

/* Starts as all zeros, but for `is_mapped`. */
typedef struct storage {
    bool is_mapped; /* in the CPU's memory, and not the card's */
    VkBuffer buffer;
    VkDeviceMemory memory;
    size_t capacity;
    void *bytes; /* if it is mapped */
} storage;

/* Growing waits for the device, and loses the contents. */
bool storage_reserve(storage *self, const vulkan_device *device, size_t size, srcnn_error *error);

/* Makes a mapped storage of the pages that some memory lies in, if the driver can. Free it even if
 * this fails. */
bool storage_import(storage *self, const vulkan_device *device, void *memory, size_t size);

/* The device must be done with it. */
void storage_free(storage *self, const vulkan_device *device);
