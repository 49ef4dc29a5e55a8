/* What the command line asks for. */
#pragma once

#include "io/codec.h"

enum { EXIT_USAGE = 2 };

typedef struct settings {
    const char **inputs;
    int input_count;

    const char *output;
    const char *format; /* an extension */
    int quality;
    double max_pixels;

    const char *model;
    double scale; /* 0: the model's */

    srcnn_backend backend;
    int device; /* -1: any */
    int threads, tile;

    bool overwrite, verbose, quiet;
    bool help, version, list_devices;
} settings;
