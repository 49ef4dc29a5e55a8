/* client MODEL WIDTH HEIGHT: enlarges raw RGB from standard input to standard output. On the way it
 * calls every function of the released header, and checks what the header says of it. */
#include "srcnn.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition)

static srcnn_error error;

static void check(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "not so: %s (%s)\n", condition, error.message);
        exit(EXIT_FAILURE);
    }
}

static srcnn_model *read_model(const char *path)
{
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    CHECK(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    CHECK(!srcnn_model_parse(bytes, size / 2, &error) && error.status == SRCNN_ERROR_DATA);
    srcnn_model *model = srcnn_model_parse(bytes, size, &error);
    CHECK(model != NULL);
    return model;
}

static size_t size_of(const srcnn_image *image)
{
    return image->stride * (size_t)image->height;
}

static srcnn_image new_image(int width, int height)
{
    srcnn_image image = {.stride = 3 * (size_t)width,
                         .width = width,
                         .height = height,
                         .channels = 3,
                         .sample = SRCNN_U8};
    image.pixels = malloc(size_of(&image));
    CHECK(image.pixels != NULL);
    return image;
}

static void check_built_in(const char *name)
{
    int index = 0;
    while (srcnn_model_builtin_name(index) && strcmp(srcnn_model_builtin_name(index), name) != 0)
        index++;
    CHECK(strchr(name, '-') || srcnn_model_builtin_name(index));
    srcnn_model *model = srcnn_model_builtin(name, &error);
    CHECK(model && srcnn_model_scale(model) == 2);
    srcnn_model_free(model);
}

static void check_names(void)
{
    static const char *const models[] = {"srcnn",      "fast",      "best",     "bicubic",
                                         "srcnn-jpeg", "fast-jpeg", "best-jpeg"};
    static const char *const backends[] = {"auto",     "gpu", "compute",
                                           "fragment", "cpu", "reference"};
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        check_built_in(models[i]);
    for (srcnn_backend i = SRCNN_BACKEND_AUTO; i <= SRCNN_BACKEND_REFERENCE; i++)
        CHECK(strcmp(srcnn_backend_name(i), backends[i]) == 0);
    CHECK(strchr(srcnn_version(), '.') != NULL);
    CHECK(srcnn_default_threads() >= 1);
    srcnn_device device;
    CHECK(!srcnn_describe_device(1000, &device));
}

static void check_stream(srcnn_upscaler *upscaler, const srcnn_model *model,
                         const srcnn_image *source, const srcnn_image *whole)
{
    srcnn_request request = {.size = sizeof request,
                             .model = model,
                             .source = *source,
                             .width = whole->width,
                             .height = whole->height,
                             .region = {.width = source->width, .height = source->height}};
    srcnn_stream *stream = srcnn_begin(upscaler, &request, &error);
    CHECK(stream && srcnn_band_height(stream) >= 1);
    srcnn_image band = new_image(whole->width, whole->height);
    CHECK(srcnn_read(stream, &band, &error));
    CHECK(memcmp(band.pixels, whole->pixels, size_of(whole)) == 0);
    free(band.pixels);
    srcnn_end(stream);
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    check_names();

    srcnn_model *parsed = read_model(argv[1]);
    srcnn_model *model = srcnn_model_for_levels(parsed, 0, 1, &error);
    CHECK(model != NULL);
    int scale = srcnn_model_scale(model);
    CHECK(srcnn_model_cost(model, scale) > 0 && srcnn_model_cost(model, scale + 1) == 0);

    srcnn_options options = {.size = sizeof options, .backend = SRCNN_BACKEND_CPU, .threads = 2};
    srcnn_upscaler *upscaler = srcnn_open(&options, &error);
    CHECK(upscaler != NULL);
    const srcnn_info *info = srcnn_get_info(upscaler);
    CHECK(info->backend == SRCNN_BACKEND_CPU && *info->device && !info->fallback_reason);

    srcnn_image source = new_image(atoi(argv[2]), atoi(argv[3]));
    srcnn_image result = new_image(source.width * scale, source.height * scale);
    CHECK(fread(source.pixels, size_of(&source), 1, stdin) == 1);
    CHECK(srcnn_upscale(upscaler, model, &source, &result, &error));
    check_stream(upscaler, model, &source, &result);
    CHECK(fwrite(result.pixels, size_of(&result), 1, stdout) == 1);

    free(result.pixels);
    free(source.pixels);
    srcnn_close(upscaler);
    srcnn_model_free(model);
    srcnn_model_free(parsed);
    return EXIT_SUCCESS;
}
