#include "engine/vulkan/storage.h"

static const char *const DOING = "making room";

/* Drivers list the better of two types first. Returns -1 if there is none. */
static int find_memory_type(const card *owner, uint32_t allowed, VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties offered;
    vulkan.vkGetPhysicalDeviceMemoryProperties(owner->handle, &offered);
    for (uint32_t i = 0; i < offered.memoryTypeCount; i++)
        if (allowed >> i & 1 && (offered.memoryTypes[i].propertyFlags & wanted) == wanted)
            return (int)i;
    return -1;
}

/* Vulkan promises each buffer a type that is local, and one that is visible and coherent. */
static int memory_type_for(const storage *self, const card *owner, uint32_t allowed)
{
    if (!self->is_mapped)
        return find_memory_type(owner, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    int cached = find_memory_type(owner, allowed, visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    return cached >= 0 ? cached : find_memory_type(owner, allowed, visible);
}

static bool give_memory(storage *self, const vulkan_device *device, srcnn_error *error)
{
    VkMemoryRequirements needs;
    vulkan.vkGetBufferMemoryRequirements(device->handle, self->buffer, &needs);
    VkMemoryAllocateInfo wanted = {
        STRUCTURE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
        .memoryTypeIndex = (uint32_t)memory_type_for(self, &device->card, needs.memoryTypeBits)};
    VkResult result = vulkan.vkAllocateMemory(device->handle, &wanted, NULL, &self->memory);
    if (result == VK_SUCCESS)
        result = vulkan.vkBindBufferMemory(device->handle, self->buffer, self->memory, 0);
    if (result == VK_SUCCESS && self->is_mapped)
        result =
            vulkan.vkMapMemory(device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &self->bytes);
    return vulkan_check(result, DOING, error);
}

bool storage_reserve(storage *self, const vulkan_device *device, size_t size, srcnn_error *error)
{
    if (size <= self->capacity)
        return true;
    if (self->buffer)
        device_wait(device);
    storage_free(self, device);
    VkBufferCreateInfo wanted = {STRUCTURE(BUFFER_CREATE_INFO), .size = size,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!vulkan_check(vulkan.vkCreateBuffer(device->handle, &wanted, NULL, &self->buffer), DOING,
                      error) ||
        !give_memory(self, device, error))
        return false;
    self->capacity = size;
    return true;
}

void storage_free(storage *self, const vulkan_device *device)
{
    vulkan.vkDestroyBuffer(device->handle, self->buffer, NULL);
    vulkan.vkFreeMemory(device->handle, self->memory, NULL);
    *self = (storage){.is_mapped = self->is_mapped};
}
