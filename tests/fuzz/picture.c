/* A picture file: its frames are read, and then fitted to and written in a format that its length
 * picks. FUZZ_FORMAT, an extension, keeps the fuzzer to files of that format. */
#include "fuzz.h"

#include "base/numbers.h"
#include "io/fitting.h"

#include <string.h>

/* A whole frame is one band. */
static bool write_frame(encoding *job, const codec *format, picture *source, srcnn_error *error)
{
    fitting to = {format, source->image.width, source->image.height, .background = {1, 0.5f, 0}};
    if (!fit_to_format(source, &to, job->lost, error))
        return false;
    job->shape = source->image;
    job->shape.sample = codec_result_sample(format, source->image.sample);
    job->meta = &source->meta;
    job->delay = source->delay;
    job->unread = job->shape;
    buffer band = {0};
    require(image_place(&job->unread, &band, error));
    image_copy(&source->image, &job->unread);
    bool written =
        (job->frames_written > 0 || encoding_open(job, format, error)) && encoding_next(job, error);
    buffer_free(&band);
    return written;
}

static void convert(const input_file *from, const codec *format)
{
    enum { ENOUGH_FRAMES = 8 };
    picture source = {0};
    losses lost = {0};
    srcnn_error error = {0};
    decoding reading = {
        .result = &source, .lost = &lost, .destination = format, .max_pixels = 4096};
    encoding writing = {.file = file_with(NULL, 0),
                        .frames = &reading.frames,
                        .quality = 50,
                        .threads = 1,
                        .lost = &lost};
    bool sound = decoding_open(&reading, from, &error);
    while (sound && reading.frames_read < ENOUGH_FRAMES &&
           reading.frames_read < reading.frames.count) {
        sound = decoding_next(&reading, &error) && write_frame(&writing, format, &source, &error);
        picture_free(&source);
    }
    require_reason(sound && encoding_finish(&writing, &error), &error);
    encoding_close(&writing);
    decoding_close(&reading);
    picture_free(&source);
    fclose(writing.file);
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
    const codec *const writers[] = {&jpeg_codec, &png_codec, &webp_codec,
                                    &tiff_codec, &bmp_codec, &gif_codec};
    const codec *writer = writers[size % COUNT_OF(writers)];
    convert(&from, writer->write ? writer : &png_codec);
    input_close(&from);
    return 0;
}
