/* srcnn.h without its structs, whose layouts package/library.js would otherwise have to know.
 * A function that fails returns false or NULL, and leaves its cause for web_error_*(). */
#pragma once

#include "srcnn.h"

#include <emscripten.h>

#define EXPORTED EMSCRIPTEN_KEEPALIVE

EXPORTED srcnn_status web_error_status(void);
EXPORTED const char *web_error_message(void);

EXPORTED srcnn_model *web_model_builtin(const char *name);
EXPORTED srcnn_model *web_model_parse(const void *bytes, size_t size);

/* The file for want of which web_begin() failed, once, or else "". */
EXPORTED const char *web_take_wanted_file(void);

/* The bytes are kept for good. */
EXPORTED void web_supply_file(const char *name, const char *bytes, size_t size);

/* Only one for each backend may be open at a time. */
EXPORTED srcnn_upscaler *web_open(const char *backend);
EXPORTED const char *web_backend(const srcnn_upscaler *upscaler);
EXPORTED const char *web_device(const srcnn_upscaler *upscaler);
EXPORTED const char *web_fallback_reason(const srcnn_upscaler *upscaler);
EXPORTED double web_compile_seconds(const srcnn_upscaler *upscaler);

/* Pictures have 8-bit samples, and no padding. */
EXPORTED srcnn_stream *web_begin(srcnn_upscaler *upscaler, const srcnn_model *model, void *pixels,
                                 int width, int height, int channels, int result_width,
                                 int result_height);
EXPORTED bool web_read(srcnn_stream *stream, void *pixels, int width, int height, int channels);
