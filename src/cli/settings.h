/* What the command line asks for. */
#pragma once

#include "io/codec.h"
#include "io/files/output.h"

#include <string.h>

enum { EXIT_USAGE = 2 };

enum { MAX_MODELS = 16, MAX_SCALES = SRCNN_MAX_SCALE };

enum { DEFAULT_PRINT_DPI = 300 };

typedef enum command_id { UPSCALE, COMPARE, EVAL, BENCH, COMMAND_COUNT } command_id;

typedef enum denoising { DENOISE_AUTO, DENOISE_ON, DENOISE_OFF } denoising;

/* --width and --height, where they were given for paper. Parsing works out their pixels. */
typedef struct print_size {
    double width, height; /* in inches */
} print_size;

typedef struct settings {
    command_id command;
    const char **inputs;
    int input_count;
    bool recursive, videos, overwrite, skip_existing;
    int shard, shard_count;

    const char *output;
    const char *format; /* an extension */
    int quality;        /* 0: not given */
    encoder_choice encoder;
    float background[3];
    bool strip, strict, wrap, alpha_is_data, first_frame;
    double max_pixels;

    const char *models[MAX_MODELS]; /* upscaling takes the last */
    int model_count;
    denoising denoise;
    double scale;              /* 0: the model's */
    double scales[MAX_SCALES]; /* eval takes several; `scale` is the last */
    int scale_count;
    int width, height; /* 0: not given */
    print_size printed;
    bool enlarge_only, cover;
    double dpi; /* 0: not given */
    bool scale_dpi;

    const char *diff, *report, *sources;
    double tolerance;
    int jpeg; /* a quality; 0: not given */

    bool verify;
    srcnn_backend backend;
    srcnn_precision precision;
    double expected_multiply_adds; /* which a command may work out: see srcnn_options */
    int device;                    /* -1: any */
    int threads, tile;

    bool json, verbose, quiet;
    bool help, version, list_devices, list_models;
} settings;

static inline const char *last_model(const settings *given)
{
    return given->models[given->model_count - 1];
}

static inline bool is_printed(const settings *given)
{
    return given->printed.width > 0 || given->printed.height > 0;
}

static inline bool is_skipped(const settings *given, const char *output)
{
    return given->skip_existing && output_exists(output);
}

/* For an output whose name the user gave, or else srcnn derived. */
static inline replacing replacing_for(const settings *given, bool derived)
{
    if (given->skip_existing)
        return REPLACE_EMPTY;
    return derived && !given->overwrite ? REPLACE_NOTHING : REPLACE_ANY;
}

static inline bool keeps_pixels_whole(const settings *given)
{
    return strcmp(last_model(given), "nearest") == 0;
}

static inline bool avoids_opengl(const settings *given)
{
    return given->backend == SRCNN_BACKEND_CPU || given->backend == SRCNN_BACKEND_REFERENCE;
}
