/* Between FFmpeg's frames and ours. */
#include "base/numbers.h"
#include "image/frame.h"
#include "io/codecs/ffmpeg.h"

#include <math.h>

enum AVPixelFormat pixel_format_of(const srcnn_frame *shape)
{
    static const char *const layouts[] = {[SRCNN_CHROMA_420] = "yuv420p",
                                          [SRCNN_CHROMA_422] = "yuv422p",
                                          [SRCNN_CHROMA_444] = "yuv444p",
                                          [SRCNN_CHROMA_411] = "yuv411p",
                                          [SRCNN_CHROMA_NONE] = "gray"};
    char deep[32];
    snprintf(deep, sizeof deep, "%s%d", layouts[shape->chroma], shape->bits);
    return ffmpeg.av_get_pix_fmt(shape->bits > 8 ? deep : layouts[shape->chroma]);
}

static srcnn_chroma chroma_of(const AVPixFmtDescriptor *pixels)
{
    if (pixels->nb_components < 3 && !(pixels->flags & AV_PIX_FMT_FLAG_PAL))
        return SRCNN_CHROMA_NONE;
    if (pixels->log2_chroma_w == 0)
        return SRCNN_CHROMA_444;
    if (pixels->log2_chroma_h > 0)
        return SRCNN_CHROMA_420;
    return pixels->log2_chroma_w == 1 ? SRCNN_CHROMA_422 : SRCNN_CHROMA_411;
}

void describe_pixels(enum AVPixelFormat format, srcnn_frame *shape)
{
    const AVPixFmtDescriptor *pixels = ffmpeg.av_pix_fmt_desc_get(format);
    shape->chroma = chroma_of(pixels);
    shape->bits = clamp_int(pixels->comp[0].depth, 8, 16);
    while (shape->bits < 16 && pixel_format_of(shape) == AV_PIX_FMT_NONE)
        shape->bits++;
}

static const enum AVChromaLocation locations[] = {[SRCNN_SITING_LEFT] = AVCHROMA_LOC_LEFT,
                                                  [SRCNN_SITING_CENTRE] = AVCHROMA_LOC_CENTER,
                                                  [SRCNN_SITING_TOP_LEFT] = AVCHROMA_LOC_TOPLEFT,
                                                  [SRCNN_SITING_TOP] = AVCHROMA_LOC_TOP,
                                                  [SRCNN_SITING_BOTTOM_LEFT] =
                                                      AVCHROMA_LOC_BOTTOMLEFT,
                                                  [SRCNN_SITING_BOTTOM] = AVCHROMA_LOC_BOTTOM};

srcnn_siting siting_of(enum AVChromaLocation location)
{
    for (int i = 0; i < COUNT_OF(locations); i++)
        if (locations[i] == location)
            return (srcnn_siting)i;
    return SRCNN_SITING_LEFT;
}

enum AVChromaLocation chroma_location_of(srcnn_siting siting)
{
    return locations[siting];
}

void view_planes(const AVFrame *native, srcnn_frame *frame)
{
    for (int i = 0; i < plane_count(frame); i++)
        frame->planes[i] =
            (srcnn_plane){.samples = native->data[i], .stride = (size_t)native->linesize[i]};
}

static bool convert_to_rgb(AVFrame *frame, const video_format *format, const srcnn_image *to,
                           srcnn_error *error)
{
    const srcnn_frame *shape = &format->shape;
    char filters[200];
    snprintf(filters, sizeof filters,
             "scale=%d:%d:flags=bicubic+accurate_rnd+full_chroma_int:in_range=%s:"
             "in_color_matrix=%s,format=%s",
             to->width, to->height, shape->full_range ? "full" : "limited",
             matrix_name(shape->matrix), to->sample == SRCNN_U8 ? "rgb24" : "rgb48");
    filter_chain chain = {0};
    bool converted =
        filter_chain_open(&chain, frame, av_rational(format->tick), filters, 1, error) &&
        filter_chain_apply(&chain, frame, error);
    filter_chain_close(&chain);
    return converted;
}

bool frame_to_picture(AVFrame *frame, const video_format *format, decoding *job, srcnn_error *error)
{
    rational aspect = format->pixel_aspect;
    double stretch = aspect.numerator > 0 ? (double)aspect.numerator / aspect.denominator : 1;
    cicp colours = format->colours;
    /* Players show the usual colours of video as sRGB. */
    if (colours.primaries >= AVCOL_PRI_BT2020)
        job->result->meta.claims = (colour_claims){.has_cicp = true,
                                                   .codes = {.primaries = colours.primaries,
                                                             .transfer = colours.transfer,
                                                             .full_range = true}};
    const srcnn_image *image = &job->result->image;
    if (!decoding_allocate(job, llround(frame->width * fmax(stretch, 1)),
                           llround(frame->height / fmin(stretch, 1)), 3,
                           format->shape.bits > 8 ? SRCNN_U16 : SRCNN_U8, error) ||
        !convert_to_rgb(frame, format, image, error))
        return false;
    srcnn_image rgb = *image;
    rgb.pixels = frame->data[0];
    rgb.stride = (size_t)frame->linesize[0];
    image_copy(&rgb, image);
    return true;
}
