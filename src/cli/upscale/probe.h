#pragma once

#include <stdbool.h>

typedef struct probe {
    int width, height; /* upright */
    bool is_still;     /* for certain */
    bool is_video;
} probe;

/* What a picture's or a video's header says, or zeros. */
probe probe_file(const char *path);
