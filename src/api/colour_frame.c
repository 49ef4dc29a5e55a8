#include "api/colour_frame.h"

#include "base/numbers.h"
#include "model/model.h"

#include <math.h>

enum { BAND_ROWS = 32 };

static const srcnn_model bicubic;

/* Between stored samples, as image_load() gives them, and Y from 0 to 1 and Cb and Cr around 0. */
typedef struct colour_coding {
    float red, green, blue; /* their weights in Y */
    float black, luma_span, neutral, chroma_span;
} colour_coding;

static colour_coding coding_of(const srcnn_frame *frame)
{
    static const float weights[][2] = {[SRCNN_MATRIX_BT709] = {0.2126f, 0.0722f},
                                       [SRCNN_MATRIX_BT601] = {0.299f, 0.114f},
                                       [SRCNN_MATRIX_BT2020] = {0.2627f, 0.0593f}};
    float red = weights[frame->matrix][0], blue = weights[frame->matrix][1];
    float most = frame->bits > 8 ? UINT16_MAX : UINT8_MAX;
    level_range luma = nominal_levels(frame, 0), chroma = nominal_levels(frame, 1);
    return (colour_coding){.red = red,
                           .green = 1 - red - blue,
                           .blue = blue,
                           .black = (float)luma.low / most,
                           .luma_span = (float)(luma.high - luma.low) / most,
                           .neutral = (float)(1 << (frame->bits - 1)) / most,
                           .chroma_span = (float)(chroma.high - chroma.low) / most};
}

static srcnn_stream *begin_resize(const frame_converter *self, srcnn_image source,
                                  srcnn_region region, const srcnn_image *result,
                                  srcnn_error *error)
{
    srcnn_request request = {.size = sizeof request,
                             .model = &bicubic,
                             .source = source,
                             .width = result->width,
                             .height = result->height,
                             .region = region};
    return srcnn_begin(self->resizer, &request, error);
}

/* Grey must come out as three equal values, despite the resize's rounding, to be known as grey. */
static float tint(float sample, float neutral)
{
    return fabsf(sample - neutral) < 1e-6f ? 0 : sample - neutral;
}

static void decode_row(colour_coding coding, const float *luma, const float *cb, const float *cr,
                       int count, float *rgb)
{
    for (int x = 0; x < count; x++, rgb += 3) {
        float y = (luma[x] - coding.black) / coding.luma_span;
        float red = tint(cr[x], coding.neutral) * (2 * (1 - coding.red) / coding.chroma_span);
        float blue = tint(cb[x], coding.neutral) * (2 * (1 - coding.blue) / coding.chroma_span);
        rgb[0] = y + red;
        rgb[1] = y - (coding.red * red + coding.blue * blue) / coding.green;
        rgb[2] = y + blue;
    }
}

static bool decode_rows(frame_converter *self, const srcnn_frame *frame, srcnn_stream *chroma[2],
                        const srcnn_image *rgb, srcnn_error *error)
{
    srcnn_image luma = frame_plane(frame, 0);
    srcnn_image all = {
        .width = luma.width, .height = 2 * BAND_ROWS + 1, .channels = 1, .sample = SRCNN_F32};
    if (!image_place(&all, &self->rows, error))
        return false;
    float *luma_row = pixel_at(&all, 0, 2 * BAND_ROWS);
    for (int first = 0; first < luma.height; first += BAND_ROWS) {
        int count = min_int(BAND_ROWS, luma.height - first);
        srcnn_image cb = image_rows(&all, 0, count), cr = image_rows(&all, BAND_ROWS, count);
        if (!srcnn_read(chroma[0], &cb, error) || !srcnn_read(chroma[1], &cr, error))
            return false;
        for (int y = 0; y < count; y++) {
            image_load(&luma, 0, first + y, luma.width, luma_row);
            decode_row(coding_of(frame), luma_row, pixel_at(&cb, 0, y), pixel_at(&cr, 0, y),
                       luma.width, pixel_at(rgb, 0, first + y));
        }
    }
    return true;
}

bool frame_to_rgb(frame_converter *self, const srcnn_frame *frame, const srcnn_image *rgb,
                  srcnn_error *error)
{
    chroma_axis across = chroma_across(frame), down = chroma_down(frame);
    srcnn_region under_luma = {.x = 0.5 - across.siting / across.factor,
                               .y = 0.5 - down.siting / down.factor,
                               .width = (double)frame->width / across.factor,
                               .height = (double)frame->height / down.factor};
    srcnn_stream *chroma[2] = {begin_resize(self, frame_plane(frame, 1), under_luma, rgb, error),
                               begin_resize(self, frame_plane(frame, 2), under_luma, rgb, error)};
    bool done = chroma[0] && chroma[1] && decode_rows(self, frame, chroma, rgb, error);
    srcnn_end(chroma[0]);
    srcnn_end(chroma[1]);
    return done;
}

/* Leaves Cb and Cr in the first two thirds of the row. Cr waits apart until the row has been read.
 */
static void encode_row(colour_coding coding, float *row, int count, float *luma, float *cr)
{
    const float *rgb = row;
    for (int x = 0; x < count; x++, rgb += 3) {
        float red = rgb[0], blue = rgb[2];
        float y = coding.red * red + coding.green * rgb[1] + coding.blue * blue;
        luma[x] = coding.black + y * coding.luma_span;
        row[x] = coding.neutral + (blue - y) * (coding.chroma_span / 2 / (1 - coding.blue));
        cr[x] = coding.neutral + (red - y) * (coding.chroma_span / 2 / (1 - coding.red));
    }
    for (int x = 0; x < count; x++)
        row[count + x] = cr[x];
}

static bool subsample(const frame_converter *self, srcnn_image full, const srcnn_frame *frame,
                      int plane, srcnn_error *error)
{
    chroma_axis across = chroma_across(frame), down = chroma_down(frame);
    srcnn_image result = frame_plane(frame, plane);
    srcnn_region under_chroma = {.x = across.siting - across.factor / 2.0,
                                 .y = down.siting - down.factor / 2.0,
                                 .width = result.width * across.factor,
                                 .height = result.height * down.factor};
    srcnn_stream *stream = begin_resize(self, full, under_chroma, &result, error);
    bool done = stream && srcnn_read(stream, &result, error);
    srcnn_end(stream);
    return done;
}

bool frame_from_rgb(frame_converter *self, const srcnn_image *rgb, const srcnn_frame *frame,
                    srcnn_error *error)
{
    srcnn_image luma = frame_plane(frame, 0);
    float *spare = buffer_scratch(&self->rows, 2 * sizeof(float) * (size_t)luma.width, error);
    if (!spare)
        return false;
    for (int y = 0; y < luma.height; y++) {
        encode_row(coding_of(frame), pixel_at(rgb, 0, y), luma.width, spare, spare + luma.width);
        image_store(&luma, 0, y, luma.width, spare);
    }
    srcnn_image cb = *rgb, cr = *rgb;
    cb.channels = cr.channels = 1;
    cr.pixels = pixel_at(&cb, luma.width, 0);
    return subsample(self, cb, frame, 1, error) && subsample(self, cr, frame, 2, error);
}
