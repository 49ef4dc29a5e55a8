/* A picture file: read, and then fitted to and written in a format that its length picks.
 * FUZZ_FORMAT, an extension, keeps the fuzzer to files of that format. */
#include "fuzz.h"

#include "base/numbers.h"
#include "io/fitting.h"
#include "io/picture_file.h"

#include <string.h>

static void write_as(picture *source, const codec *format)
{
    const srcnn_image *image = &source->image;
    fitting to = {format, image->width, image->height, .background = {1, 0.5f, 0}};
    FILE *file = file_with(NULL, 0);
    srcnn_error error = {0};
    require_reason(fit_to_format(source, &to, &(losses){0}, &error) &&
                       image_write(image, &source->meta, format, 50, file, &error),
                   &error);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t head[HEAD_SIZE] = {0};
    memcpy(head, data, size < sizeof head ? size : sizeof head);
    const codec *format = codec_by_content(head);
    const char *wanted = getenv("FUZZ_FORMAT");
    if (!format || !format->read || !codec_holds(format, STILL) ||
        (wanted && format != codec_by_extension(wanted)))
        return 0;

    input_file from = {.file = file_with(data, size), .format = format};
    picture source = {0};
    srcnn_error error = {0};
    bool decoded = decode(&(decoding){.result = &source, .lost = &(losses){0}, .max_pixels = 4096},
                          &from, &error);
    require_reason(decoded, &error);
    const codec *const writers[] = {&jpeg_codec, &png_codec, &webp_codec, &tiff_codec, &bmp_codec};
    if (decoded && writers[size % COUNT_OF(writers)]->write)
        write_as(&source, writers[size % COUNT_OF(writers)]);
    picture_free(&source);
    input_close(&from);
    return 0;
}
