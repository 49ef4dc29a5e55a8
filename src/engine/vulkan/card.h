/* Which of Vulkan's physical devices to use, and what it can do. */
#pragma once

#include "engine/engine.h"
#include "engine/vulkan/functions.h"

enum { PAGE_BYTES = 4096 }; /* no system maps less at a time */

typedef struct card {
    VkPhysicalDevice handle;
    char name[DEVICE_NAME_SIZE];
    device_identity identity;
    bool discrete, is_nvidia, is_lavapipe;
    uint32_t queue_family;

    int m, n, k;        /* of a product: see shaders/vulkan/matrices.glsl */
    int lanes;          /* threads in a subgroup */
    bool converts;      /* sums to inputs, by NVIDIA's second extension */
    bool imports_pages; /* of the CPU's memory, to write them by itself */
    int multiprocessors;
    int shared_bytes;
    size_t buffer_bytes;
    double seconds_a_tick;
    uint64_t driver_hash;
} card;

/* The best card with matrix units, of those that the host allows. Failures are UNAVAILABLE. */
bool card_choose(card *chosen, VkInstance instance, const engine_host *host, srcnn_error *error);
