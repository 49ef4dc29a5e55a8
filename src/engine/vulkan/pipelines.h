/* Pipelines from the SPIR-V in shaders/vulkan/compiled/, each built once for each set of constants.
 */
#pragma once

#include "engine/vulkan/device.h"
#include "engine/vulkan/launch.h"

typedef struct pipeline_set {
    const vulkan_device *device;
    VkDescriptorSetLayout bindings;
    VkPipelineLayout layout; /* which all share */
    buffer entries;
    char *folder; /* for binaries; NULL for none */
    double *compile_seconds;
} pipeline_set;

/* Fills a zeroed set, which must be freed even if this fails. */
bool pipelines_start(pipeline_set *self, const vulkan_device *device, const engine_host *host,
                     srcnn_error *error);

/* Sets `pipeline` to one that the set owns. */
bool pipeline_for(pipeline_set *self, const launch *wanted, VkPipeline *pipeline,
                  srcnn_error *error);

void pipelines_free(pipeline_set *self, const vulkan_device *device);
