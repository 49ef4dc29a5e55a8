#pragma once

#include "srcnn.h"

/* A guess that errs towards no. It reads only a few pixels of each row of a photograph. */
bool looks_like_pixel_art(const srcnn_image *image);
