/* Commands that are recorded, sent to the queue and waited for, again and again. */
#pragma once

#include "engine/gpu/tile_loop.h"
#include "engine/vulkan/storage.h"

typedef struct submission {
    VkCommandBuffer commands;
    VkQueryPool stamps;
    VkFence done;
} submission;

/* Fills a zeroed submission, which must be freed even if this fails. */
bool submission_make(submission *self, const vulkan_device *device, srcnn_error *error);
void submission_free(const submission *self, const vulkan_device *device);

bool submission_begin(const submission *self, srcnn_error *error);

/* Each of these waits for all before it. The CPU sees a copy once it has waited. `offset` is into
 * `to`. */
void submission_dispatch(const submission *self, const int groups[3]);
void submission_copy(const submission *self, const storage *from, const storage *to, size_t offset,
                     size_t size);

void submission_stamp(const submission *self, int moment);

bool submission_send(const submission *self, const vulkan_device *device, srcnn_error *error);
bool submission_wait(const submission *self, const vulkan_device *device, srcnn_error *error);

/* For one that has been waited for, and has all its stamps. */
bool submission_add_times(const submission *self, const vulkan_device *device,
                          srcnn_timings *timings, srcnn_error *error);
