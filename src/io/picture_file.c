#include "io/picture_file.h"

#include <math.h>

bool picture_load(picture *self, const char *path, double max_pixels, losses *lost,
                  srcnn_error *error)
{
    input_file from;
    bool loaded =
        input_open(&from, path, error) &&
        (codec_holds(from.format, STILL) ||
         FAIL_DATA(error, "it is a video; ffmpeg can save its frames as pictures")) &&
        input_gather(&from, max_pixels, error) &&
        decode(&(decoding){.result = self, .lost = lost, .max_pixels = max_pixels}, &from, error);
    input_close(&from);
    return loaded;
}

typedef struct row_supply {
    const srcnn_image *image;
    int next_row;
    buffer copy; /* codecs may alter what they are given */
} row_supply;

static bool next_row(void *context, srcnn_image *band, srcnn_error *error)
{
    row_supply *self = context;
    srcnn_image row = image_rows(self->image, self->next_row++, 1);
    *band = row;
    band->sample = SRCNN_U8;
    if (!image_place(band, &self->copy, error))
        return false;
    image_copy(&row, band);
    return true;
}

bool image_write(const srcnn_image *image, const metadata *meta, const codec *format, int quality,
                 FILE *to, srcnn_error *error)
{
    static const metadata none;
    row_supply rows = {.image = image};
    encoding job = {
        .file = to,
        .frames = &(sequence){.kind = STILL, .count = 1},
        .shape = {.width = image->width, .height = image->height, .channels = image->channels},
        .meta = meta ? meta : &none,
        .quality = quality,
        .threads = 1,
        .lost = &(losses){0},
        .next_band = next_row,
        .context = &rows};
    bool written = codec_check_size(format, &job.shape, error) &&
                   encoding_open(&job, format, error) && encoding_next(&job, error) &&
                   encoding_finish(&job, error);
    encoding_close(&job);
    buffer_free(&rows.copy);
    return written;
}

bool picture_through_jpeg(picture *self, const srcnn_image *image, int quality, srcnn_error *error)
{
    input_file jpeg = {.file = scratch_open(error), .format = &jpeg_codec};
    decoding job = {.result = self, .lost = &(losses){0}, .max_pixels = INFINITY};
    bool done = jpeg.file && image_write(image, NULL, &jpeg_codec, quality, jpeg.file, error) &&
                scratch_rewind(jpeg.file, error) && decode(&job, &jpeg, error);
    input_close(&jpeg);
    return done;
}
