#pragma once

#include "cli/settings.h"

/* Opens the engine that was asked for, and says what the user should know about it. */
srcnn_upscaler *open_upscaler(const settings *given, srcnn_error *error);

/* Says so if the upscaler has left the `earlier` backend for another. Returns the present one. */
srcnn_backend follow_backend(const srcnn_upscaler *upscaler, srcnn_backend earlier,
                             const settings *given);

/* A clock that stands still while the upscaler compiles shaders. */
double working_seconds(const srcnn_upscaler *upscaler);

void list_devices(void);
