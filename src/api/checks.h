/* Checks of a caller's pictures. `role` is "source", "result" or the like. */
#pragma once

#include "image/image.h"

bool check_size(int width, int height, const char *role, srcnn_error *error);
bool check_image(const srcnn_image *image, const char *role, srcnn_error *error);
