/* What a container and its first frame tell of the video. */
#include "io/codecs/ffmpeg_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static turn turn_of(const AVStream *stream)
{
    int32_t matrix[9] = {[0] = 1, [4] = 1};
    side_data stated = stream_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX);
    if (stated.size >= sizeof matrix)
        memcpy(matrix, stated.bytes, sizeof matrix);
    if (llabs(matrix[0]) >= llabs(matrix[1]))
        return (turn){.flips_across = matrix[0] < 0, .flips_down = matrix[4] < 0};
    return (turn){.transposes = true, .flips_across = matrix[3] < 0, .flips_down = matrix[1] < 0};
}

static uint8_t stated_code(int code)
{
    return code == 0 || code == 3 ? CICP_UNSPECIFIED : (uint8_t)code; /* those two are reserved */
}

static void describe_colours(const AVFrame *first, video_format *format)
{
    srcnn_frame *shape = &format->shape;
    const AVPixFmtDescriptor *pixels = ffmpeg.av_pix_fmt_desc_get(first->format);
    bool is_rgb = pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
    describe_pixels(first->format, shape);
    shape->siting = siting_of(first->chroma_location);
    shape->full_range = shape->chroma == SRCNN_CHROMA_NONE
                            ? first->color_range != AVCOL_RANGE_MPEG
                            : first->color_range == AVCOL_RANGE_JPEG && !is_rgb;
    format->colours = (cicp){.primaries = stated_code(first->color_primaries),
                             .transfer = stated_code(first->color_trc),
                             .matrix = is_rgb ? AVCOL_SPC_BT709 : stated_code(first->colorspace)};
    guess_colours(format);
}

static void describe_timing(const ffmpeg_source *source, video_format *format)
{
    AVStream *video = source->video;
    AVRational rate = video->avg_frame_rate;
    if (rate.num <= 0 || rate.den <= 0)
        rate = ffmpeg.av_guess_frame_rate(source->file, video, NULL);
    if (rate.num <= 0 || rate.den <= 0)
        rate = (AVRational){USUAL_RATE, 1};
    format->rate = (rational){rate.num, rate.den};
    format->tick = (rational){video->time_base.num, video->time_base.den};
    double by_length = (double)source->file->duration / AV_TIME_BASE * av_q2d(rate);
    format->expected_frames =
        lround(fmin(video->nb_frames > 0 ? (double)video->nb_frames : fmax(by_length, 0), 1e9));
}

/* Where the result cannot state a rotation, the pixels are turned. */
static void describe_geometry(ffmpeg_source *source, AVFrame *first, video_format *format)
{
    const container *destination = container_of(source->job->destination);
    AVRational aspect = ffmpeg.av_guess_sample_aspect_ratio(source->file, source->video, first);
    if (aspect.num > 0)
        format->pixel_aspect = (rational){aspect.num, aspect.den};
    source->turned = !destination || !destination->is_quicktime;
    if (source->turned)
        source->upright = turn_of(source->video);
    else
        format->shown_sideways = turn_of(source->video).transposes;
    if (source->upright.transposes) {
        format->shape.width = first->height;
        format->shape.height = first->width;
        format->pixel_aspect =
            (rational){format->pixel_aspect.denominator, format->pixel_aspect.numerator};
    }
}

static void note_y4m_losses(const ffmpeg_source *source, const AVFrame *first)
{
    const AVFormatContext *file = source->file;
    losses *lost = source->job->lost;
    if (first->colorspace != AVCOL_SPC_UNSPECIFIED || first->color_trc != AVCOL_TRC_UNSPECIFIED)
        note_loss(lost, "the colour tags are lost: Y4M has no place for them");
    if (source->job->first_only)
        return;
    if (file->nb_chapters > 0)
        note_loss(lost, "the chapters are lost: Y4M has no place for them");
    for (unsigned i = 0; i < file->nb_streams; i++)
        if (file->streams[i] != source->video && !is_bookkeeping(file, file->streams[i]))
            note_loss(lost, "%s is lost: Y4M has no place for that",
                      name_stream(file->streams[i]).text);
}

/* WebM keeps alpha beside the frames, and says so in a tag. */
static bool has_alpha_channel(const AVStream *video, const AVFrame *first)
{
    uint64_t flags = ffmpeg.av_pix_fmt_desc_get(first->format)->flags;
    return (flags & AV_PIX_FMT_FLAG_ALPHA && !(flags & AV_PIX_FMT_FLAG_PAL)) ||
           ffmpeg.av_dict_get(video->metadata, "alpha_mode", NULL, 0);
}

bool source_describe(ffmpeg_source *source, AVFrame *first, video_format *format,
                     srcnn_error *error)
{
    format->container = source;
    format->shape =
        (srcnn_frame){.size = sizeof format->shape, .width = first->width, .height = first->height};
    describe_colours(first, format);
    describe_timing(source, format);
    describe_geometry(source, first, format);
    if (has_alpha_channel(source->video, first))
        note_loss(source->job->lost, "the video's alpha channel is lost");
    if (source->job->destination == &y4m_codec)
        note_y4m_losses(source, first);
    source->first = ffmpeg.av_frame_alloc();
    return (source->first && ffmpeg.av_frame_copy_props(source->first, first) >= 0) ||
           FAIL_MEMORY(error);
}

/* From the container, or else from the first frame. */
static side_data find_side_data(const ffmpeg_source *source, enum AVPacketSideDataType in_stream,
                                enum AVFrameSideDataType in_frame)
{
    if (!source)
        return (side_data){0};
    side_data stated = stream_side_data(source->video, in_stream);
    const AVFrameSideData *coded = ffmpeg.av_frame_get_side_data(source->first, in_frame);
    return !stated.bytes && coded ? (side_data){coded->data, coded->size} : stated;
}

side_data source_mastering(const ffmpeg_source *source)
{
    return find_side_data(source, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                          AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
}

side_data source_light_level(const ffmpeg_source *source)
{
    return find_side_data(source, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                          AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
}
