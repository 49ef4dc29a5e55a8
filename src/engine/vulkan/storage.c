#include "engine/vulkan/storage.h"

static const char *const DOING = "making room";
static const VkExternalMemoryHandleTypeFlagBits CALLERS_MEMORY =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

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

/* Vulkan promises a buffer that is not imported a type that is local, and one that is visible and
 * coherent. */
static int memory_type_for(const storage *self, const card *owner, uint32_t allowed)
{
    if (!self->is_mapped)
        return find_memory_type(owner, allowed, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    int cached = find_memory_type(owner, allowed, visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    return cached >= 0 ? cached : find_memory_type(owner, allowed, visible);
}

static VkResult create_buffer(storage *self, const vulkan_device *device, size_t size,
                              const VkExternalMemoryBufferCreateInfo *external,
                              VkMemoryRequirements *needs)
{
    VkBufferCreateInfo wanted = {STRUCTURE(BUFFER_CREATE_INFO), .pNext = external, .size = size,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkResult result = vulkan.vkCreateBuffer(device->handle, &wanted, NULL, &self->buffer);
    if (result == VK_SUCCESS)
        vulkan.vkGetBufferMemoryRequirements(device->handle, self->buffer, needs);
    return result;
}

static VkResult give_memory(storage *self, const vulkan_device *device, VkMemoryRequirements needs,
                            const VkImportMemoryHostPointerInfoEXT *imported)
{
    int type = memory_type_for(self, &device->card, needs.memoryTypeBits);
    if (type < 0)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    VkMemoryAllocateInfo wanted = {STRUCTURE(MEMORY_ALLOCATE_INFO), .pNext = imported,
                                   .allocationSize = needs.size, .memoryTypeIndex = (uint32_t)type};
    VkResult result = vulkan.vkAllocateMemory(device->handle, &wanted, NULL, &self->memory);
    if (result == VK_SUCCESS)
        result = vulkan.vkBindBufferMemory(device->handle, self->buffer, self->memory, 0);
    return result;
}

bool storage_reserve(storage *self, const vulkan_device *device, size_t size, srcnn_error *error)
{
    if (size <= self->capacity)
        return true;
    if (self->buffer)
        device_wait(device);
    storage_free(self, device);
    VkMemoryRequirements needs;
    VkResult result = create_buffer(self, device, size, NULL, &needs);
    if (result == VK_SUCCESS)
        result = give_memory(self, device, needs, NULL);
    if (result == VK_SUCCESS && self->is_mapped)
        result =
            vulkan.vkMapMemory(device->handle, self->memory, 0, VK_WHOLE_SIZE, 0, &self->bytes);
    self->capacity = result == VK_SUCCESS ? size : 0;
    return vulkan_check(result, DOING, error);
}

bool storage_import(storage *self, const vulkan_device *device, void *memory, size_t size)
{
    if (!device->card.imports_pages)
        return false;
    size_t lead = (uintptr_t)memory % PAGE_BYTES;
    *self = (storage){.is_mapped = true,
                      .bytes = (uint8_t *)memory - lead,
                      .capacity = (lead + size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES};
    VkExternalMemoryBufferCreateInfo external = {STRUCTURE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO),
                                                 .handleTypes = CALLERS_MEMORY};
    VkMemoryHostPointerPropertiesEXT suited = {STRUCTURE(MEMORY_HOST_POINTER_PROPERTIES_EXT)};
    VkMemoryRequirements needs;
    if (device->describe_pointer(device->handle, CALLERS_MEMORY, self->bytes, &suited) !=
            VK_SUCCESS ||
        create_buffer(self, device, self->capacity, &external, &needs) != VK_SUCCESS)
        return false;
    needs.memoryTypeBits &= suited.memoryTypeBits;
    VkImportMemoryHostPointerInfoEXT imported = {STRUCTURE(IMPORT_MEMORY_HOST_POINTER_INFO_EXT),
                                                 .handleType = CALLERS_MEMORY,
                                                 .pHostPointer = self->bytes};
    return needs.size == self->capacity &&
           give_memory(self, device, needs, &imported) == VK_SUCCESS;
}

void storage_free(storage *self, const vulkan_device *device)
{
    vulkan.vkDestroyBuffer(device->handle, self->buffer, NULL);
    vulkan.vkFreeMemory(device->handle, self->memory, NULL);
    *self = (storage){.is_mapped = self->is_mapped};
}
