#include "engine/vulkan/launch.h"

#include "base/numbers.h"
#include "engine/gpu/staging.h"

#include <assert.h>

static_assert(NEAREST_BASE == 1 && BILINEAR_BASE == 2 && BICUBIC_BASE == 3 && SIGMOID == 1 &&
                  SILU == 2 && TANH == 3 && MAX_CHANNELS == 256,
              "as in launch.glsl");

launch input_launch(const char *shader, const tile *part, rect area)
{
    const network *net = part->network;
    const srcnn_image *source = &part->source;
    return (launch){.shader = shader,
                    .constants = {.channels = source->channels,
                                  .colours = network_colours(net),
                                  .scale = net->scale,
                                  .cell = network_cell(net),
                                  .base = net->base,
                                  .zero_border = net->zero_border,
                                  .source_bits = 8 * (int)sample_bytes(source->sample)},
                    .parameters = {.size = {area.width, area.height},
                                   .origin = {area.x, area.y},
                                   .source_size = {source->width, source->height},
                                   .source_pitch = staged_pitch(source)},
                    .output = FIRST_MAPS,
                    .groups = {divide_up(area.width, RUN), area.height, 1}};
}

launch finish_launch(const tile *part, int outputs_buffer)
{
    launch finish = input_launch("finish.spv", part, part->output);
    finish.constants.result_bits = 8 * (int)sample_bytes(part->result.sample);
    finish.parameters.result_pitch = staged_pitch(&part->result);
    group_count groups = finishing_groups(part);
    finish.groups[0] = groups.across;
    finish.groups[1] = groups.down;
    finish.inputs[0] = outputs_buffer;
    finish.output = RESULT_BUFFER;
    finish.output_bytes = staged_bytes(&part->result);
    return finish;
}
