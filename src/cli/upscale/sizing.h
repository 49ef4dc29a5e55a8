#pragma once

#include "cli/settings.h"

/* Sets the width and height of `result` for an upright source of that size. */
bool target_size(const settings *given, int width, int height, srcnn_image *result,
                 srcnn_error *error);
