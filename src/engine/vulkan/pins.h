/* The caller's memory that the card can write by itself: see srcnn_pin(). */
#pragma once

#include "engine/vulkan/storage.h"

/* Starts as all zeros. */
typedef struct pin_list {
    buffer pins;
} pin_list;

bool pins_add(pin_list *self, const vulkan_device *device, void *memory, size_t size);

/* The device must be done with the memory. */
void pins_remove(pin_list *self, const vulkan_device *device, const void *memory);
void pins_free(pin_list *self, const vulkan_device *device);

/* The storage that has all of these bytes, or NULL. */
const storage *pins_find(const pin_list *self, const void *bytes, size_t size);
