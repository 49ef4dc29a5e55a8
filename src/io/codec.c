#include "io/codec.h"

#include "base/numbers.h"
#include "base/text.h"

/* TGA has no signature, so it is tried last. */
static const codec *const codecs[] = {&jpeg_codec, &png_codec, &bmp_codec, &pnm_codec, &tga_codec};

const codec *codec_by_content(const uint8_t head[HEAD_SIZE])
{
    for (int i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i]->recognise(head))
            return codecs[i];
    return NULL;
}

const codec *codec_by_extension(const char *extension)
{
    for (int i = 0; i < COUNT_OF(codecs); i++)
        if (is_among_words(extension, codecs[i]->extensions))
            return codecs[i];
    return NULL;
}

bool codec_check_writable(const codec *self, srcnn_error *error)
{
    return self->write || FAIL_DATA(error, "srcnn does not write %s; use PNG", self->name);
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
