/* The engine for matrix units. It multiplies in half precision, and adds in full. */
#include "base/numbers.h"
#include "engine/gpu/staging.h"
#include "engine/vulkan/method.h"
#include "engine/vulkan/pins.h"
#include "engine/vulkan/pipelines.h"
#include "engine/vulkan/submission.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct vulkan_program {
    program base;
    const method *way;
    matrix_network net;
    storage weights;
} vulkan_program;

/* A tile in flight. */
typedef struct slot {
    submission work;
    storage source, result;
} slot;

typedef struct vulkan_engine {
    engine base;
    engine_host host;
    vulkan_device device;
    tuning limits;
    pipeline_set pipelines;
    slot slots[SLOTS];
    pin_list pins;
    buffer storages; /* by the numbers that launches know them by */
    buffer launches; /* of the latest tile */
} vulkan_engine;

static storage *storage_at(const vulkan_engine *self, int number)
{
    return (storage *)self->storages.data + number;
}

static int storage_count(const vulkan_engine *self)
{
    return (int)(self->storages.size / sizeof(storage));
}

static bool reserve(vulkan_engine *self, int number, size_t size, srcnn_error *error)
{
    size_t missing = (size_t)max_int(0, number + 1 - storage_count(self));
    return buffer_append_zeros(&self->storages, missing * sizeof(storage), error) &&
           storage_reserve(storage_at(self, number), &self->device, size, error);
}

static const launch *first_launch(const vulkan_engine *self)
{
    return (const launch *)self->launches.data;
}

static const launch *end_of_launches(const vulkan_engine *self)
{
    return first_launch(self) + self->launches.size / sizeof(launch);
}

/* NULL unless the card can write the result where it belongs, in one piece. */
static const storage *pinned_result(const vulkan_engine *self, const tile *part)
{
    const srcnn_image *result = &part->result;
    bool is_one_piece =
        result->stride == row_bytes(result) && staged_pitch(result) == result->width;
    return is_one_piece ? pins_find(&self->pins, result->pixels, staged_bytes(result)) : NULL;
}

static bool prepare(vulkan_engine *self, const vulkan_program *loaded, slot *flight,
                    const tile *part, srcnn_error *error)
{
    self->launches.size = 0;
    if (!loaded->way->list_launches(&loaded->net, part, &self->launches, error))
        return false;
    for (const launch *next = first_launch(self); next < end_of_launches(self); next++)
        if (!reserve(self, next->output, next->output_bytes, error))
            return false;
    return reserve(self, SOURCE_BUFFER, staged_bytes(&part->source), error) &&
           storage_reserve(&flight->source, &self->device, staged_bytes(&part->source), error) &&
           storage_reserve(&flight->result, &self->device, staged_bytes(&part->result), error);
}

static void bind_buffers(const vulkan_engine *self, const vulkan_program *loaded,
                         const launch *next, VkCommandBuffer commands)
{
    VkDescriptorBufferInfo buffers[BINDING_COUNT] = {
        [BIND_SOURCE] = {.buffer = storage_at(self, SOURCE_BUFFER)->buffer},
        [BIND_INPUT] = {.buffer = storage_at(self, next->inputs[0])->buffer},
        [BIND_SECOND_INPUT] = {.buffer = storage_at(self, next->inputs[1])->buffer},
        [BIND_OUTPUT] = {.buffer = storage_at(self, next->output)->buffer},
        [BIND_WEIGHTS] = {.buffer = loaded->weights.buffer, .offset = next->weights_offset}};
    VkWriteDescriptorSet writes[BINDING_COUNT];
    for (uint32_t i = 0; i < BINDING_COUNT; i++) {
        buffers[i].range = VK_WHOLE_SIZE;
        writes[i] = (VkWriteDescriptorSet){
            STRUCTURE(WRITE_DESCRIPTOR_SET), .dstBinding = i, .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &buffers[i]};
    }
    self->device.push_descriptors(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->pipelines.layout,
                                  0, BINDING_COUNT, writes);
}

static bool record_launches(vulkan_engine *self, const vulkan_program *loaded,
                            const submission *work, srcnn_error *error)
{
    for (const launch *next = first_launch(self); next < end_of_launches(self); next++) {
        VkPipeline pipeline;
        if (!pipeline_for(&self->pipelines, next, &pipeline, error))
            return false;
        vulkan.vkCmdBindPipeline(work->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        bind_buffers(self, loaded, next, work->commands);
        vulkan.vkCmdPushConstants(work->commands, self->pipelines.layout,
                                  VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof next->parameters,
                                  &next->parameters);
        submission_dispatch(work, next->groups);
    }
    return true;
}

static srcnn_image staged_in(const storage *mapped, const srcnn_image *image)
{
    srcnn_image staged = staged_layout(*image);
    staged.pixels = mapped->bytes;
    return staged;
}

static void record_download(const vulkan_engine *self, const slot *flight, const tile *part)
{
    const storage *pinned = pinned_result(self, part);
    size_t offset = pinned ? (uintptr_t)part->result.pixels - (uintptr_t)pinned->bytes : 0;
    submission_copy(&flight->work, storage_at(self, RESULT_BUFFER),
                    pinned ? pinned : &flight->result, offset, staged_bytes(&part->result));
}

static bool submit(engine *base, int index, const program *loaded, const tile *part,
                   srcnn_error *error)
{
    vulkan_engine *self = (vulkan_engine *)base;
    const vulkan_program *steps = (const vulkan_program *)loaded;
    slot *flight = &self->slots[index];
    const submission *work = &flight->work;
    if (!prepare(self, steps, flight, part, error) || !submission_begin(work, error))
        return false;
    staging_copy(self->host.threads, part->source, staged_in(&flight->source, &part->source),
                 &self->host.timings->upload);

    submission_stamp(work, STARTED);
    submission_copy(work, &flight->source, storage_at(self, SOURCE_BUFFER), 0,
                    staged_bytes(&part->source));
    submission_stamp(work, UPLOADED);
    if (!record_launches(self, steps, work, error))
        return false;
    submission_stamp(work, DRAWN);
    record_download(self, flight, part);
    submission_stamp(work, DOWNLOADED);
    return submission_send(work, &self->device, error);
}

static bool collect(engine *base, int index, const tile *part, srcnn_error *error)
{
    const vulkan_engine *self = (vulkan_engine *)base;
    const slot *flight = &self->slots[index];
    if (!submission_wait(&flight->work, &self->device, error) ||
        !submission_add_times(&flight->work, &self->device, self->host.timings, error))
        return false;
    if (!pinned_result(self, part))
        staging_copy(self->host.threads, staged_in(&flight->result, &part->result), part->result,
                     &self->host.timings->readback);
    return true;
}

/* After a failure, a tile may still be in flight, and a slot half recorded. */
static void abandon_work(const vulkan_engine *self)
{
    device_wait(&self->device);
    (void)vulkan.vkResetCommandPool(self->device.handle, self->device.command_pool, 0);
}

static bool run(engine *base, const program *loaded, const plan *band, srcnn_error *error)
{
    tile_handlers handlers = {.submit = submit, .collect = collect};
    bool done = run_tile_loop(base, handlers, loaded, band, error);
    if (!done)
        abandon_work((vulkan_engine *)base);
    return done;
}

static bool upload_weights(vulkan_engine *self, storage *weights, const buffer *packed,
                           srcnn_error *error)
{
    slot *flight = &self->slots[0];
    if (!storage_reserve(weights, &self->device, packed->size, error) ||
        !storage_reserve(&flight->source, &self->device, packed->size, error) ||
        !submission_begin(&flight->work, error))
        return false;
    memcpy(flight->source.bytes, packed->data, packed->size);
    submission_copy(&flight->work, &flight->source, weights, 0, packed->size);
    return submission_send(&flight->work, &self->device, error) &&
           submission_wait(&flight->work, &self->device, error);
}

/* A tile is one submission, and a driver resets a GPU that spends 2 s on one. Tiles are three times
 * as wide as high, like the bands, and leave room for their margins and for whole matrices. */
static tile_limits limits_for(const vulkan_program *loaded, const network *net)
{
    const card *gpu = loaded->net.gpu;
    double most_multiply_adds = gpu->discrete ? 1e12 : 2.5e11;
    double most_bytes = fmin((double)gpu->buffer_bytes, 1 << 28);
    int cell = network_cell(net), largest, total;
    loaded->way->count_bytes_a_pixel(&loaded->net, &largest, &total);
    int result_bytes = 3 * (int)sizeof(float) * cell * cell;
    double pixels = fmin(most_bytes / max_int(max_int(largest, total / 3), result_bytes),
                         most_multiply_adds / fmax(1, network_multiply_adds(net)));
    int height = (int)sqrt(pixels / 3), margins = 2 * plan_margin(net) * net->scale / cell;
    return (tile_limits){.width = max_int(3 * height - margins - 2 * SLAB, SLAB) * cell,
                         .height = max_int(height - margins, SLAB) * cell,
                         .wanted_count = 1};
}

static bool load(engine *base, const network *net, program **loaded, srcnn_error *error)
{
    vulkan_engine *self = (vulkan_engine *)base;
    vulkan_program *made = allocate(1, sizeof *made, error);
    if (!made)
        return false;
    *loaded = &made->base;
    made->way = network_is_srcnn915(net) ? &matrix_srcnn915 : &matrix_step_by_step;
    made->net = (matrix_network){.gpu = &self->device.card, .limits = &self->limits};
    buffer packed = {0};
    bool done = made->way->pack(&made->net, net, &packed, error) &&
                upload_weights(self, &made->weights, &packed, error);
    buffer_free(&packed);
    if (done)
        made->base.limits = limits_for(made, net);
    else
        abandon_work(self);
    return done;
}

static bool refine(program *loaded)
{
    vulkan_program *self = (vulkan_program *)loaded;
    return self->way->refine && self->way->refine(&self->net);
}

static void unload(engine *base, program *loaded)
{
    vulkan_program *gone = (vulkan_program *)loaded;
    storage_free(&gone->weights, &((vulkan_engine *)base)->device);
    free(gone->net.weights_offsets);
    schedule_free(&gone->net.order);
    free(gone);
}

static bool pin(engine *base, void *memory, size_t size)
{
    vulkan_engine *self = (vulkan_engine *)base;
    return pins_add(&self->pins, &self->device, memory, size);
}

static void unpin(engine *base, void *memory)
{
    vulkan_engine *self = (vulkan_engine *)base;
    pins_remove(&self->pins, &self->device, memory);
}

static void free_objects(vulkan_engine *self)
{
    for (int i = 0; i < SLOTS; i++) {
        submission_free(&self->slots[i].work, &self->device);
        storage_free(&self->slots[i].source, &self->device);
        storage_free(&self->slots[i].result, &self->device);
    }
    for (int i = 0; i < storage_count(self); i++)
        storage_free(storage_at(self, i), &self->device);
    pins_free(&self->pins, &self->device);
    pipelines_free(&self->pipelines, &self->device);
}

static void close_engine(engine *base)
{
    vulkan_engine *self = (vulkan_engine *)base;
    if (self->device.handle)
        free_objects(self);
    device_close(&self->device);
    buffer_free(&self->storages);
    buffer_free(&self->launches);
    free(self);
}

static bool start(vulkan_engine *self, srcnn_error *error)
{
    if (!device_open(&self->device, &self->host, error) ||
        !tuning_for(&self->limits, &self->device.card, error) ||
        !pipelines_start(&self->pipelines, &self->device, &self->host, error))
        return false;
    memcpy(self->base.device, self->device.card.name, sizeof self->base.device);
    for (int i = 0; i < SLOTS; i++) {
        self->slots[i] = (slot){.source.is_mapped = true, .result.is_mapped = true};
        if (!submission_make(&self->slots[i].work, &self->device, error))
            return false;
    }
    return true;
}

engine *vulkan_engine_open(const engine_host *host, srcnn_error *error)
{
    vulkan_engine *self = allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    self->base = (engine){.backend = SRCNN_BACKEND_VULKAN,
                          .load = load,
                          .unload = unload,
                          .run = run,
                          .close = close_engine,
                          .refine = refine,
                          .pin = pin,
                          .unpin = unpin};
    self->host = *host;
    if (start(self, error))
        return &self->base;
    close_engine(&self->base);
    return NULL;
}
