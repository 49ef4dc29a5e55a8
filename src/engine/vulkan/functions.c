#include "engine/vulkan/functions.h"

#ifdef _WIN32
#define VULKAN_FILES {"vulkan-1.dll", "Vulkan Runtime"},
#else
#define VULKAN_FILES {"libvulkan.so.1", "libvulkan1"},
#endif

DEFINE_LIBRARY(vulkan, VULKAN_FUNCTIONS, VULKAN_FILES)

bool vulkan_check(VkResult result, const char *doing, srcnn_error *error)
{
    if (result == VK_ERROR_DEVICE_LOST)
        return FAIL(error, SRCNN_ERROR_DEVICE, "the Vulkan device was lost while %s", doing);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return FAIL(error, SRCNN_ERROR_DEVICE, "the GPU ran out of memory while %s", doing);
    return result >= VK_SUCCESS ||
           FAIL(error, SRCNN_ERROR_DEVICE, "Vulkan error %d while %s", result, doing);
}
