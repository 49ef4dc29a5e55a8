/* A decoded frame. */
#pragma once

#include "image/image.h"
#include "io/metadata/metadata.h"

typedef struct codec codec;

/* CMYK and alpha, which only a decoder ever sees. */
enum { MAX_PICTURE_CHANNELS = 5 };

typedef struct rational {
    int numerator, denominator;
} rational;

/* One frame of a file. Starts as all zeros. */
typedef struct picture {
    srcnn_image image; /* with no padding between rows */
    buffer storage;
    rational delay; /* the seconds for which an animation shows it */
    const codec *format;
    metadata meta;
    bool is_upright; /* the codec has turned it already, as its orientation says */
    bool lossy;
    int jpeg_quality; /* as its quantisation suggests, for lossy WebP too; 0 if not known */

    /* What a video's frame has in place of `image`. */
    srcnn_frame planes;
    int64_t time, duration; /* in the video's ticks */
    void *native;           /* a codec's own: it holds the planes, if `storage` does not */
    void (*free_native)(void *native);
} picture;

/* Seconds, from a count of ticks of any size. */
rational delay_of(uint64_t ticks, uint64_t ticks_a_second);

static inline uint32_t white_level(srcnn_sample sample)
{
    return sample == SRCNN_U8 ? UINT8_MAX : UINT16_MAX;
}

static inline uint32_t level_at(const void *pixels, srcnn_sample sample, size_t index)
{
    return sample == SRCNN_U8 ? ((const uint8_t *)pixels)[index]
                              : ((const uint16_t *)pixels)[index];
}

/* Sets sample `index` of some pixels to the nearest level to `value` out of `white`. */
static inline void put_level(void *pixels, srcnn_sample sample, size_t index, uint32_t value,
                             uint32_t white)
{
    uint64_t most = white_level(sample);
    uint64_t level = white == most ? value : (value * most + white / 2) / white;
    if (sample == SRCNN_U8)
        ((uint8_t *)pixels)[index] = (uint8_t)level;
    else
        ((uint16_t *)pixels)[index] = (uint16_t)level;
}

/* Copies pixels of the picture's size and sample type, whose levels run up to `white`. They may
 * have colour or alpha that the picture does without. */
void picture_fill(const picture *self, const srcnn_image *from, uint32_t white);

/* Changes a pixel of MAX_PICTURE_CHANNELS floats. */
typedef void pixel_editor(float *pixel, const void *context);

/* Edits every pixel, and keeps its first `channels` values. */
bool picture_edit(picture *self, int channels, pixel_editor *edit, const void *context,
                  srcnn_error *error);

/* Lays a picture with alpha over a colour, and keeps 1 or 3 channels. */
bool picture_flatten(picture *self, int colours, const float background[3], srcnn_error *error);

/* For a picture whose colours were stored multiplied by its last channel. */
bool picture_unpremultiply(picture *self, srcnn_error *error);

/* Gives the picture colour, and opaque alpha, if only the other has them. */
bool picture_widen(picture *self, const srcnn_image *other, srcnn_error *error);

void picture_free(picture *self);
