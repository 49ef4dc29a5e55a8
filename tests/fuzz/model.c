/* A model file. One that is accepted must also run. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    srcnn_error error = {0};
    srcnn_model *model = srcnn_model_parse(data, size, &error);
    require_reason(model, &error);
    if (!model)
        return 0;
    static uint8_t from[2] = {0, 255}, to[2 * SRCNN_MAX_SCALE * SRCNN_MAX_SCALE];
    int scale = srcnn_model_scale(model);
    srcnn_image source = {from, 2, 2, 1, 1, SRCNN_U8};
    srcnn_image result = {to, (size_t)2 * scale, 2 * scale, scale, 1, SRCNN_U8};
    srcnn_options options = {sizeof options, SRCNN_BACKEND_CPU, .threads = 1};
    srcnn_upscaler *upscaler = srcnn_open(&options, NULL);
    require(srcnn_upscale(upscaler, model, &source, &result, NULL));
    srcnn_close(upscaler);
    srcnn_model_free(model);
    return 0;
}
