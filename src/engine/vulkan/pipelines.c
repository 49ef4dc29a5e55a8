#include "engine/vulkan/pipelines.h"

#include "base/embedded.h"
#include "base/hash.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/gpu/program_cache.h"

#include <stdlib.h>
#include <string.h>

enum { CONSTANT_COUNT = sizeof(shader_constants) / sizeof(int32_t) };

static const char *const DOING = "compiling a shader";

typedef struct entry {
    const char *shader;
    shader_constants constants;
    VkPipeline pipeline;
} entry;

bool pipelines_start(pipeline_set *self, const vulkan_device *device, const engine_host *host,
                     srcnn_error *error)
{
    self->device = device;
    self->compile_seconds = &host->timings->compile;
    if (host->options->cache_folder)
        self->folder = text_format(NULL, "%s", host->options->cache_folder);

    VkDescriptorSetLayoutBinding buffers[BINDING_COUNT];
    for (uint32_t i = 0; i < BINDING_COUNT; i++)
        buffers[i] =
            (VkDescriptorSetLayoutBinding){.binding = i,
                                           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           .descriptorCount = 1,
                                           .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo bindings = {
        STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        .bindingCount = BINDING_COUNT, .pBindings = buffers};
    VkPushConstantRange parameters = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                      .size = sizeof(shader_parameters)};
    VkPipelineLayoutCreateInfo layout = {
        STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &self->bindings,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &parameters};
    VkResult result =
        vulkan.vkCreateDescriptorSetLayout(device->handle, &bindings, NULL, &self->bindings);
    if (result == VK_SUCCESS)
        result = vulkan.vkCreatePipelineLayout(device->handle, &layout, NULL, &self->layout);
    return vulkan_check(result, "starting", error);
}

/* lavapipe takes minutes to compile unrolled loops of matrices, and has no registers to gain. */
static void keep_loops_rolled(uint32_t *words, size_t count)
{
    enum { HEADER_WORDS = 5, OP_LOOP_MERGE = 246, LOOP_CONTROL = 3, DONT_UNROLL = 2 };
    for (size_t i = HEADER_WORDS; i < count; i += words[i] >> 16)
        if ((words[i] & 0xFFFF) == OP_LOOP_MERGE)
            words[i + LOOP_CONTROL] = DONT_UNROLL;
}

static bool create_module(const vulkan_device *device, const embedded_file *code,
                          VkShaderModule *module, srcnn_error *error)
{
    uint32_t *words = allocate(code->size, 1, error); /* an embedded file is not aligned */
    if (!words)
        return false;
    memcpy(words, code->bytes, code->size);
    if (device->card.is_lavapipe)
        keep_loops_rolled(words, code->size / sizeof *words);
    VkShaderModuleCreateInfo wanted = {STRUCTURE(SHADER_MODULE_CREATE_INFO), .codeSize = code->size,
                                       .pCode = words};
    VkResult result = vulkan.vkCreateShaderModule(device->handle, &wanted, NULL, module);
    free(words);
    return vulkan_check(result, DOING, error);
}

static bool build(const vulkan_device *device, VkPipelineLayout layout, const embedded_file *code,
                  VkPipelineCache cache, entry *made, srcnn_error *error)
{
    VkSpecializationMapEntry places[CONSTANT_COUNT];
    for (uint32_t i = 0; i < CONSTANT_COUNT; i++)
        places[i] = (VkSpecializationMapEntry){
            .constantID = i, .offset = i * sizeof(int32_t), .size = sizeof(int32_t)};
    VkSpecializationInfo constants = {.mapEntryCount = CONSTANT_COUNT,
                                      .pMapEntries = places,
                                      .dataSize = sizeof made->constants,
                                      .pData = &made->constants};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes = {
        STRUCTURE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = (uint32_t)made->constants.lanes};
    VkPipelineShaderStageCreateInfo stage = {STRUCTURE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                                             .pSpecializationInfo = &constants};
    if (made->constants.lanes > 0) {
        stage.pNext = &lanes;
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    if (!create_module(device, code, &stage.module, error))
        return false;
    VkComputePipelineCreateInfo wanted = {STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stage,
                                          .layout = layout};
    VkResult result =
        vulkan.vkCreateComputePipelines(device->handle, cache, 1, &wanted, NULL, &made->pipeline);
    vulkan.vkDestroyShaderModule(device->handle, stage.module, NULL);
    return vulkan_check(result, DOING, error);
}

static void save_binary(const pipeline_set *self, uint64_t key, VkPipelineCache cache)
{
    VkDevice device = self->device->handle;
    size_t size = 0;
    if (vulkan.vkGetPipelineCacheData(device, cache, &size, NULL) != VK_SUCCESS)
        return;
    void *bytes = allocate(size, 1, NULL);
    if (bytes && vulkan.vkGetPipelineCacheData(device, cache, &size, bytes) == VK_SUCCESS)
        program_cache_save(self->folder, key,
                           &(program_binary){.size = (uint32_t)size, .bytes = bytes});
    free(bytes);
}

static bool load_or_build(const pipeline_set *self, entry *made, srcnn_error *error)
{
    const vulkan_device *device = self->device;
    const embedded_file *code = embedded_find(embedded_spirv, made->shader);
    if (!self->folder)
        return build(device, self->layout, code, VK_NULL_HANDLE, made, error);

    uint64_t key = hash_more(hash_more(device->card.driver_hash, code->bytes, code->size),
                             &made->constants, sizeof made->constants);
    program_binary kept = {0};
    bool was_kept = program_cache_load(self->folder, key, &kept);
    VkPipelineCacheCreateInfo wanted = {STRUCTURE(PIPELINE_CACHE_CREATE_INFO),
                                        .initialDataSize = kept.size, .pInitialData = kept.bytes};
    VkPipelineCache cache = VK_NULL_HANDLE;
    bool built = vulkan_check(vulkan.vkCreatePipelineCache(device->handle, &wanted, NULL, &cache),
                              DOING, error) &&
                 build(device, self->layout, code, cache, made, error);
    if (built && !was_kept)
        save_binary(self, key, cache);
    vulkan.vkDestroyPipelineCache(device->handle, cache, NULL);
    free(kept.bytes);
    return built;
}

bool pipeline_for(pipeline_set *self, const launch *wanted, VkPipeline *pipeline,
                  srcnn_error *error)
{
    const entry *entries = (const entry *)self->entries.data;
    for (size_t i = 0; i < self->entries.size / sizeof(entry); i++) {
        if (strcmp(entries[i].shader, wanted->shader) == 0 &&
            memcmp(&entries[i].constants, &wanted->constants, sizeof wanted->constants) == 0) {
            *pipeline = entries[i].pipeline;
            return true;
        }
    }
    double start = clock_seconds();
    entry added = {.shader = wanted->shader, .constants = wanted->constants};
    bool built = load_or_build(self, &added, error) &&
                 buffer_append(&self->entries, &added, sizeof added, error);
    *self->compile_seconds += clock_seconds() - start;
    if (built)
        *pipeline = added.pipeline;
    else
        vulkan.vkDestroyPipeline(self->device->handle, added.pipeline, NULL);
    return built;
}

void pipelines_free(pipeline_set *self, const vulkan_device *device)
{
    const entry *entries = (const entry *)self->entries.data;
    for (size_t i = 0; i < self->entries.size / sizeof(entry); i++)
        vulkan.vkDestroyPipeline(device->handle, entries[i].pipeline, NULL);
    vulkan.vkDestroyPipelineLayout(device->handle, self->layout, NULL);
    vulkan.vkDestroyDescriptorSetLayout(device->handle, self->bindings, NULL);
    buffer_free(&self->entries);
    free(self->folder);
}
