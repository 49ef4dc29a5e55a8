#include "io/codec.h"

#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/video.h"
#include "io/files/paths.h"

#include <string.h>

/* TGA has no signature, so it comes after those that do. AVIF is a kind of HEIF, so it comes before
 * that. */
static const codec *const codecs[] = {
    &jpeg_codec, &png_codec, &webp_codec, &tiff_codec, &gif_codec, &avif_codec, &heif_codec,
    &jxl_codec,  &bmp_codec, &pnm_codec,  &pam_codec,  &y4m_codec, &tga_codec};

const codec *codec_by_content(const uint8_t head[HEAD_SIZE])
{
    for (int i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i]->recognise(head))
            return codecs[i];
    return container_by_content(head);
}

const codec *codec_by_extension(const char *extension)
{
    for (int i = 0; i < COUNT_OF(codecs); i++)
        if (is_among_words(extension, codecs[i]->extensions))
            return codecs[i];
    return container_by_extension(extension);
}

const codec *codec_by_content_or_name(const uint8_t head[HEAD_SIZE], const char *path)
{
    const codec *shown = codec_by_content(head), *named = codec_by_extension(path_extension(path));
    return (!shown || shown == &tga_codec) && container_of(named) ? named : shown;
}

int picture_stem_length(const char *path)
{
    const char *extension = path_extension(path);
    const codec *named = codec_by_extension(extension);
    return named && !container_of(named) ? (int)(extension - 1 - path) : (int)strlen(path);
}

bool codec_holds(const codec *self, sequence_kind kind)
{
    static const unsigned needs[] = {
        [ANIMATION] = CARRIES_ANIMATION, [PAGES] = CARRIES_PAGES, [VIDEO] = CARRIES_VIDEO};
    return kind == STILL ? !(self->carries & CARRIES_VIDEO) : self->carries & needs[kind];
}

static bool fail_missing(const codec *self, srcnn_error *error)
{
    return FAIL_DATA(error, "this build lacks %s; install %s and build srcnn again", self->name,
                     self->package);
}

bool codec_check_readable(const codec *self, srcnn_error *error)
{
    return self->read || fail_missing(self, error);
}

bool codec_check_writable(const codec *self, srcnn_error *error)
{
    if (!self->write && (self == &heif_codec || !self->package))
        return FAIL_DATA(error, "srcnn does not write %s; use %s", self->name,
                         codec_holds(self, VIDEO) ? "MKV" : "JPEG or AVIF");
    return self->write || fail_missing(self, error);
}

size_t codec_writing_bytes(const codec *self, const srcnn_image *shape, int quality)
{
    return self->writing_bytes ? self->writing_bytes(shape, quality) : 0;
}

srcnn_sample codec_result_sample(const codec *self, srcnn_sample source)
{
    if (source == SRCNN_F32 && self->carries & CARRIES_32_BITS)
        return SRCNN_F32;
    return source != SRCNN_U8 && self->carries & CARRIES_16_BITS ? SRCNN_U16 : SRCNN_U8;
}

bool codec_check_size(const codec *self, const srcnn_image *shape, srcnn_error *error)
{
    if (max_int(shape->width, shape->height) > self->max_side)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result would be %dx%d, and %s holds at most %d pixels a side; "
                    "write PNG or use a smaller scale",
                    shape->width, shape->height, self->name, self->max_side);
    if (self->max_bytes > 0 && (double)image_bytes(shape) > self->max_bytes)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "the result would be %dx%d, and the limit for %s is %.0f MB of pixels; "
                    "write PNM or use a smaller scale",
                    shape->width, shape->height, self->name, self->max_bytes / 1e6);
    return true;
}
