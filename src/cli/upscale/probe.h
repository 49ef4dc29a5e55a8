#pragma once

#include "srcnn.h"

/* The upright width and height that a picture's or a video's header gives, or zeros. */
srcnn_image probe_size(const char *path);
