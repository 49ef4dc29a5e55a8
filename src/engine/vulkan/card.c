#include "engine/vulkan/card.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "engine/vulkan/matrix_extensions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 64, MOST_EXTENSIONS = 1024, MOST_SHAPES = 128, MOST_QUEUE_FAMILIES = 16 };
enum { NVIDIA = 0x10DE };
enum { LEAST_SHARED_BYTES = 32768, LEAST_THREADS = 512 }; /* of a group */
enum { USUAL_MULTIPROCESSORS = 64 };                      /* for a driver that does not say */

typedef struct extensions {
    uint32_t count;
    VkExtensionProperties list[MOST_EXTENSIONS];
} extensions;

static bool offers(const extensions *offered, const char *name)
{
    for (uint32_t i = 0; i < offered->count; i++)
        if (strcmp(offered->list[i].extensionName, name) == 0)
            return true;
    return false;
}

/* Returns whether its limits suffice. */
static bool read_properties(card *self)
{
    VkPhysicalDeviceProperties2 all = {STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2)};
    const VkPhysicalDeviceProperties *first = &all.properties;
    VkPhysicalDeviceVulkan13Properties v13 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)};
    VkPhysicalDeviceVulkan12Properties v12 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES),
                                              .pNext = &v13};
    VkPhysicalDeviceVulkan11Properties v11 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES),
                                              .pNext = &v12};
    vulkan.vkGetPhysicalDeviceProperties2(self->handle, &all);
    if (first->apiVersion >= VK_API_VERSION_1_3) { /* an older one may not be asked for more */
        all.pNext = &v11;
        vulkan.vkGetPhysicalDeviceProperties2(self->handle, &all);
    }

    snprintf(self->name, sizeof self->name, "%.127s, Vulkan %u.%u %.100s", first->deviceName,
             VK_API_VERSION_MAJOR(first->apiVersion), VK_API_VERSION_MINOR(first->apiVersion),
             v12.driverInfo);
    self->identity.hardware = first->deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    memcpy(self->identity.uuid, v11.deviceUUID, sizeof self->identity.uuid);
    self->discrete = first->deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    self->is_nvidia = first->vendorID == NVIDIA;
    self->is_lavapipe = v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    self->lanes = (int)v11.subgroupSize;
    self->shared_bytes = (int)first->limits.maxComputeSharedMemorySize;
    self->buffer_bytes = first->limits.maxStorageBufferRange;
    self->seconds_a_tick = first->limits.timestampPeriod * 1e-9;
    self->driver_hash = hash_more(HASH_START, first->pipelineCacheUUID, VK_UUID_SIZE);
    return v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           self->shared_bytes >= LEAST_SHARED_BYTES &&
           first->limits.maxComputeWorkGroupInvocations >= LEAST_THREADS;
}

static int count_multiprocessors(const card *self, const extensions *offered)
{
    if (!offers(offered, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
        return USUAL_MULTIPROCESSORS;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV counts = {
        STRUCTURE(PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)};
    VkPhysicalDeviceProperties2 all = {STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &counts};
    vulkan.vkGetPhysicalDeviceProperties2(self->handle, &all);
    return (int)counts.shaderSMCount;
}

static bool can_import_pages(const card *self, const extensions *offered)
{
    if (!offers(offered, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        return false;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT imports = {
        STRUCTURE(PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT)};
    VkPhysicalDeviceProperties2 all = {STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &imports};
    vulkan.vkGetPhysicalDeviceProperties2(self->handle, &all);
    return imports.minImportedHostPointerAlignment <= PAGE_BYTES;
}

/* Whatever else device.c turns on, Vulkan 1.3 promises. */
static bool read_features(card *self, const extensions *offered)
{
    second_matrix_features second = {.type = SECOND_MATRIX_FEATURES};
    matrix_features first = {.type = MATRIX_FEATURES,
                             .next = offers(offered, SECOND_MATRIX_EXTENSION) ? &second : NULL};
    VkPhysicalDeviceVulkan12Features v12 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                            .pNext = &first};
    VkPhysicalDeviceFeatures2 all = {STRUCTURE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v12};
    vulkan.vkGetPhysicalDeviceFeatures2(self->handle, &all);
    self->converts = second.conversions && self->n == self->k;
    return first.matrices && v12.shaderFloat16;
}

static bool is_usable_side(uint32_t side)
{
    return side == 8 || side == 16;
}

static bool is_usable(const matrix_shape *shape)
{
    return shape->a_components == HALF_COMPONENTS && shape->b_components == HALF_COMPONENTS &&
           shape->c_components == FLOAT_COMPONENTS &&
           shape->result_components == FLOAT_COMPONENTS && shape->scope == SUBGROUP_SCOPE &&
           is_usable_side(shape->m) && is_usable_side(shape->n) && is_usable_side(shape->k);
}

static bool take_largest_shape(card *self, VkInstance instance)
{
    matrix_shape shapes[MOST_SHAPES];
    for (int i = 0; i < MOST_SHAPES; i++)
        shapes[i] = (matrix_shape){.type = MATRIX_SHAPE};
    uint32_t count = MOST_SHAPES;
    matrix_shape_lister list =
        (matrix_shape_lister)vulkan.vkGetInstanceProcAddr(instance, LIST_MATRIX_SHAPES);
    if (!list || list(self->handle, &count, shapes) < VK_SUCCESS)
        return false;
    for (const matrix_shape *next = shapes; next < shapes + count; next++) {
        if (is_usable(next) && (int)(next->m * next->n * next->k) > self->m * self->n * self->k) {
            self->m = (int)next->m;
            self->n = (int)next->n;
            self->k = (int)next->k;
        }
    }
    return self->m > 0 && self->lanes % self->m == 0;
}

static bool find_queue_family(card *self)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vulkan.vkGetPhysicalDeviceQueueFamilyProperties(self->handle, &count, families);
    for (self->queue_family = 0; self->queue_family < count; self->queue_family++) {
        const VkQueueFamilyProperties *family = &families[self->queue_family];
        if (family->queueFlags & VK_QUEUE_COMPUTE_BIT && family->timestampValidBits > 0)
            return true;
    }
    return false;
}

static bool read_matrix_units(card *self, VkInstance instance, extensions *offered)
{
    offered->count = MOST_EXTENSIONS;
    if (vulkan.vkEnumerateDeviceExtensionProperties(self->handle, NULL, &offered->count,
                                                    offered->list) < VK_SUCCESS)
        return false;
    self->multiprocessors = count_multiprocessors(self, offered);
    self->imports_pages = can_import_pages(self, offered);
    return offers(offered, MATRIX_EXTENSION) &&
           offers(offered, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME) &&
           take_largest_shape(self, instance) && read_features(self, offered) &&
           find_queue_family(self);
}

static bool is_allowed(const card *self, const engine_host *host)
{
    const device_identity *own = &self->identity, *named = host->device;
    if (named && !named->hardware) /* each version of Mesa gives the processor another UUID */
        return !own->hardware;
    if (named)
        return memcmp(own->uuid, named->uuid, sizeof own->uuid) == 0;
    return self->identity.hardware || host->options->backend == SRCNN_BACKEND_VULKAN;
}

static int rank_of(const card *self)
{
    return self->handle ? 1 + self->identity.hardware + self->discrete : 0;
}

bool card_choose(card *chosen, VkInstance instance, const engine_host *host, srcnn_error *error)
{
    VkPhysicalDevice handles[MOST_CARDS];
    uint32_t count = MOST_CARDS;
    if (vulkan.vkEnumeratePhysicalDevices(instance, &count, handles) < VK_SUCCESS)
        count = 0;
    extensions *offered = allocate(1, sizeof *offered, error);
    if (!offered)
        return false;
    *chosen = (card){0};
    error_set(error, SRCNN_ERROR_UNAVAILABLE,
              host->device ? "that device has no Vulkan driver" : "no Vulkan device was found");
    for (uint32_t i = 0; i < count; i++) {
        card next = {.handle = handles[i]};
        bool suffices = read_properties(&next);
        if (!is_allowed(&next, host) || rank_of(&next) <= rank_of(chosen))
            continue;
        if (suffices && read_matrix_units(&next, instance, offered))
            *chosen = next;
        else
            error_set(error, SRCNN_ERROR_UNAVAILABLE,
                      "%s offers no matrix units that srcnn can use", next.name);
    }
    free(offered);
    return chosen->handle != NULL;
}
