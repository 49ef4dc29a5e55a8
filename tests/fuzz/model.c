/* A model file. One that is accepted must also run, as it is and with a video's levels. */
#include "fuzz.h"

static void run(srcnn_upscaler *upscaler, const srcnn_model *model, int channels)
{
    static uint8_t from[6] = {0, 255, 90, 30, 200, 7}, to[6 * SRCNN_MAX_SCALE * SRCNN_MAX_SCALE];
    int scale = srcnn_model_scale(model);
    srcnn_image source = {
        .pixels = from, .stride = sizeof from, .width = 2, .height = 1, .channels = channels};
    srcnn_image result = {.pixels = to,
                          .stride = sizeof from * scale,
                          .width = 2 * scale,
                          .height = scale,
                          .channels = channels};
    require(srcnn_upscale(upscaler, model, &source, &result, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    srcnn_error error = {0};
    srcnn_model *model = srcnn_model_parse(data, size, &error);
    require_reason(model, &error);
    if (!model)
        return 0;
    srcnn_model *for_video = srcnn_model_for_levels(model, 16.0 / 255, 235.0 / 255, NULL);
    srcnn_options options = {.size = sizeof options, .backend = SRCNN_BACKEND_CPU, .threads = 1};
    srcnn_upscaler *upscaler = srcnn_open(&options, NULL);
    run(upscaler, model, 3);
    run(upscaler, for_video, 1);
    srcnn_close(upscaler);
    srcnn_model_free(for_video);
    srcnn_model_free(model);
    return 0;
}
