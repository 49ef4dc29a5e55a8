#include "web/binding.h"

#include "base/error.h"
#include "web/webgl.h"

#include <string.h>

static srcnn_error last_error;

srcnn_status web_error_status(void)
{
    return last_error.status;
}

const char *web_error_message(void)
{
    return last_error.message;
}

srcnn_model *web_model_builtin(const char *name)
{
    return srcnn_model_builtin(name, &last_error);
}

srcnn_model *web_model_parse(const void *bytes, size_t size)
{
    return srcnn_model_parse(bytes, size, &last_error);
}

srcnn_upscaler *web_open(const char *backend)
{
    static int contexts[SRCNN_BACKEND_CPU + 1];
    for (srcnn_backend known = 0; known <= SRCNN_BACKEND_CPU; known++) {
        if (strcmp(backend, srcnn_backend_name(known)) != 0)
            continue;
        srcnn_gl_provider webgl = webgl_provider(&contexts[known]);
        srcnn_options options = {
            .size = sizeof options, .backend = known, .threads = 1, .gl_provider = &webgl};
        return srcnn_open(&options, &last_error);
    }
    error_set(&last_error, SRCNN_ERROR_ARGUMENT, "no backend is named \"%s\"", backend);
    return NULL;
}

const char *web_backend(const srcnn_upscaler *upscaler)
{
    return srcnn_backend_name(srcnn_get_info(upscaler)->backend);
}

const char *web_device(const srcnn_upscaler *upscaler)
{
    return srcnn_get_info(upscaler)->device;
}

const char *web_fallback_reason(const srcnn_upscaler *upscaler)
{
    const char *reason = srcnn_get_info(upscaler)->fallback_reason;
    return reason ? reason : "";
}

double web_compile_seconds(const srcnn_upscaler *upscaler)
{
    return srcnn_get_info(upscaler)->timings.compile;
}

static srcnn_image packed_image(void *pixels, int width, int height, int channels)
{
    return (srcnn_image){.pixels = pixels,
                         .stride = (size_t)width * (size_t)channels,
                         .width = width,
                         .height = height,
                         .channels = channels,
                         .sample = SRCNN_U8};
}

srcnn_stream *web_begin(srcnn_upscaler *upscaler, const srcnn_model *model, void *pixels, int width,
                        int height, int channels, int result_width, int result_height)
{
    srcnn_request request = {.size = sizeof request,
                             .model = model,
                             .source = packed_image(pixels, width, height, channels),
                             .width = result_width,
                             .height = result_height};
    return srcnn_begin(upscaler, &request, &last_error);
}

bool web_read(srcnn_stream *stream, void *pixels, int width, int height, int channels)
{
    srcnn_image band = packed_image(pixels, width, height, channels);
    return srcnn_read(stream, &band, &last_error);
}
