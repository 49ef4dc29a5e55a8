/* The encoder of a result's video. */
#include "base/numbers.h"
#include "base/text.h"
#include "image/frame.h"
#include "io/codecs/ffmpeg_track.h"

#include <string.h>

/* ---- The format of its frames ---- */

static const enum AVPixelFormat *formats_taken(const AVCodecContext *encoder)
{
#if FFMPEG_IS_BEFORE_7_1
    return encoder->codec->pix_fmts;
#else
    const void *formats = NULL;
    ffmpeg.avcodec_get_supported_config(encoder, NULL, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats,
                                        NULL);
    return formats;
#endif
}

static bool choose_pixels(AVCodecContext *encoder, const encoding *job, srcnn_error *error)
{
    const srcnn_frame *ours = &job->frames->video.shape;
    const enum AVPixelFormat *taken = formats_taken(encoder);
    enum AVPixelFormat own = pixel_format_of(ours);
    encoder->pix_fmt = taken ? ffmpeg.avcodec_find_best_pix_fmt_of_list(taken, own, 0, NULL) : own;
    const AVPixFmtDescriptor *chosen = ffmpeg.av_pix_fmt_desc_get(encoder->pix_fmt);
    if (own == AV_PIX_FMT_NONE)
        return FAIL_DATA(error, "FFmpeg has no format for samples of %d bits", ours->bits);
    if (!chosen || chosen->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "the encoder %s takes no frames from memory",
                    encoder->codec->name);
    srcnn_frame theirs = {0};
    describe_pixels(encoder->pix_fmt, &theirs);
    if (theirs.bits < ours->bits)
        note_loss(job->lost, "%d of %d bits are lost: the encoder %s keeps no more",
                  ours->bits - theirs.bits, ours->bits, encoder->codec->name);
    if (plane_count(ours) > 1 && (chroma_across(&theirs).factor > chroma_across(ours).factor ||
                                  chroma_down(&theirs).factor > chroma_down(ours).factor))
        note_loss(job->lost, "fine colour is lost: the encoder %s takes %s", encoder->codec->name,
                  chosen->name);
    if (chosen->flags & AV_PIX_FMT_FLAG_RGB)
        encoder->colorspace = AVCOL_SPC_RGB;
    if (chosen->flags & AV_PIX_FMT_FLAG_RGB || strncmp(chosen->name, "yuvj", 4) == 0 ||
        encoder->codec_id == AV_CODEC_ID_MJPEG)
        encoder->color_range = AVCOL_RANGE_JPEG;
    return true;
}

static void describe_frames(AVCodecContext *encoder, const encoding *job)
{
    const video_format *source = &job->frames->video;
    bool counts_frames = /* its clock is too coarse for the source's ticks */
        is_among_words(encoder->codec->name, "mpeg1video mpeg2video mpeg4 libxvid");
    encoder->width = job->shape.width;
    encoder->height = job->shape.height;
    if (job->pixel_aspect.numerator > 0)
        encoder->sample_aspect_ratio = av_rational(job->pixel_aspect);
    encoder->framerate = av_rational(source->rate);
    encoder->time_base = counts_frames ? av_inv_q(encoder->framerate) : av_rational(source->tick);
    encoder->field_order = AV_FIELD_PROGRESSIVE;
    encoder->color_primaries = source->colours.primaries;
    encoder->color_trc = source->colours.transfer;
    encoder->colorspace = source->colours.matrix;
    encoder->color_range = source->shape.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder->chroma_sample_location = chroma_location_of(source->shape.siting);
}

/* ---- The stream ---- */

static void note_uncarried(const AVCodecContext *encoder, const encoding *job)
{
    const ffmpeg_source *source = job->frames->video.container;
    if (stream_side_data(source->video, AV_PKT_DATA_DOVI_CONF).bytes)
        note_loss(job->lost, "Dolby Vision is lost; the video beneath it is kept");
    if (ffmpeg.av_frame_get_side_data(source->first, AV_FRAME_DATA_DYNAMIC_HDR_PLUS))
        note_loss(job->lost, "HDR10+ is lost; the video beneath it is kept");
    int64_t keeps_captions = 0;
    if (encoder->codec->priv_class)
        ffmpeg.av_opt_get_int(encoder->priv_data, "a53cc", 0, &keeps_captions);
    if (ffmpeg.av_frame_get_side_data(source->first, AV_FRAME_DATA_A53_CC) && !keeps_captions)
        note_loss(job->lost, "the closed captions are lost: the encoder %s does not write them",
                  encoder->codec->name);
}

static bool copy_rotation(AVStream *stream, const ffmpeg_source *source, srcnn_error *error)
{
    int32_t matrix[9];
    side_data stated = stream_side_data(source->video, AV_PKT_DATA_DISPLAYMATRIX);
    if (source->turned || stated.size < sizeof matrix)
        return true;
    memcpy(matrix, stated.bytes, sizeof matrix);
    matrix[6] = matrix[7] = 0; /* a shift by the old size, which players make up for anyway */
    return stream_add_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX,
                                (side_data){(const uint8_t *)matrix, sizeof matrix}, error);
}

static bool copy_side_data(AVStream *stream, const ffmpeg_source *source, srcnn_error *error)
{
    static const enum AVPacketSideDataType unchanged[] = {
        AV_PKT_DATA_SPHERICAL, AV_PKT_DATA_STEREO3D, AV_PKT_DATA_ICC_PROFILE};
    for (int i = 0; i < COUNT_OF(unchanged); i++)
        if (!stream_add_side_data(stream, unchanged[i],
                                  stream_side_data(source->video, unchanged[i]), error))
            return false;
    return stream_add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                                source_mastering(source), error) &&
           stream_add_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, source_light_level(source),
                                error) &&
           copy_rotation(stream, source, error);
}

static bool create_encoder(track *self, const encoding *job, srcnn_error *error)
{
    const container *kind = container_of(job->format);
    const char *usual =
        job->frames->video.shape.bits > 8 ? kind->deep_encoder : kind->video_encoder;
    if (!track_create_encoder(self, job->encoder->name ? job->encoder->name : usual, error))
        return false;
    const AVCodec *encoder = self->encoder->codec;
    if (encoder->type != AVMEDIA_TYPE_VIDEO)
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "%s is not an encoder of video", encoder->name);
    if (kind->holds_video &&
        !is_among_words(ffmpeg.avcodec_get_name(encoder->id), kind->holds_video))
        return FAIL(error, SRCNN_ERROR_ARGUMENT, "%s cannot hold what %s makes; write MKV",
                    job->format->name, encoder->name);
    /* More than the cores, as x264 would choose: its threads wait for one another. x265 is told
     * in its own options. */
    self->encoder->thread_count =
        encoder->id == AV_CODEC_ID_HEVC ? 0 : min_int(job->threads * 3 / 2, 64);
    return true;
}

bool video_track_open(track *self, const encoding *job, srcnn_error *error)
{
    if (!create_encoder(self, job, error))
        return false;
    AVCodecContext *encoder = self->encoder;
    describe_frames(encoder, job);
    if (!choose_pixels(encoder, job, error) || !video_track_start(self, job, error))
        return false;
    self->source_tick = av_rational(job->frames->video.tick);
    self->stream->avg_frame_rate = encoder->framerate;
    self->stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
    /* Apple's players know HEVC only by this tag. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && container_of(job->format)->is_quicktime)
        self->stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    const ffmpeg_source *source = job->frames->video.container;
    if (!source)
        return true;
    note_uncarried(encoder, job);
    return copy_side_data(self->stream, source, error);
}

/* ---- Frames ---- */

static void free_frame(void *native)
{
    ffmpeg.av_frame_free(&(AVFrame *){native});
}

/* The last frame's memory serves again, unless the encoder still holds it. */
bool ffmpeg_place_planes(picture *result, srcnn_error *error)
{
    result->free_native = free_frame;
    if (!result->native && !(result->native = ffmpeg.av_frame_alloc()))
        return FAIL_MEMORY(error);
    AVFrame *frame = result->native;
    if (!ffmpeg.av_frame_is_writable(frame)) {
        ffmpeg.av_frame_unref(frame);
        frame->format = pixel_format_of(&result->planes);
        frame->width = result->planes.width;
        frame->height = result->planes.height;
        if (!ffmpeg_check(ffmpeg.av_frame_get_buffer(frame, 0), "cannot make a frame", error))
            return false;
    }
    view_planes(frame, &result->planes);
    return true;
}

/* To the encoder's format, where that is not ours. */
static bool convert_frame(track *self, const encoding *job, srcnn_error *error)
{
    const srcnn_frame *ours = &job->result->planes;
    if (!self->filters.graph) {
        char filters[200];
        snprintf(filters, sizeof filters,
                 "scale=flags=bicubic+accurate_rnd+full_chroma_int:in_range=%s:out_range=%s:"
                 "in_color_matrix=%s:out_color_matrix=%s,format=%d",
                 ours->full_range ? "full" : "limited",
                 self->encoder->color_range == AVCOL_RANGE_JPEG ? "full" : "limited",
                 matrix_name(ours->matrix), matrix_name(ours->matrix), self->encoder->pix_fmt);
        if (!filter_chain_open(&self->filters, self->frame, self->source_tick, filters,
                               job->threads, error))
            return false;
    }
    return filter_chain_apply(&self->filters, self->frame, error);
}

static bool copy_captions(AVFrame *frame, const decoded_frame *source, srcnn_error *error)
{
    const AVFrameSideData *captions =
        source ? ffmpeg.av_frame_get_side_data(source->frame, AV_FRAME_DATA_A53_CC) : NULL;
    if (!captions)
        return true;
    AVFrameSideData *copy =
        ffmpeg.av_frame_new_side_data(frame, AV_FRAME_DATA_A53_CC, captions->size);
    if (!copy)
        return FAIL_MEMORY(error);
    memcpy(copy->data, captions->data, captions->size);
    return true;
}

bool video_track_write(track *self, const encoding *job, srcnn_error *error)
{
    const AVCodecContext *encoder = self->encoder;
    AVFrame *frame = self->frame;
    if (ffmpeg.av_frame_ref(frame, job->result->native) < 0)
        return FAIL_MEMORY(error);
    bool suits = frame->format == encoder->pix_fmt &&
                 (encoder->color_range != AVCOL_RANGE_JPEG || job->result->planes.full_range);
    if ((!suits && !convert_frame(self, job, error)) ||
        !copy_captions(frame, job->source->native, error))
        return false;
    frame->pts = ffmpeg.av_rescale_q(job->source->time, self->source_tick, encoder->time_base);
    if (job->frames_written > 0 && frame->pts <= self->last_frame_time) {
        frame->pts = self->last_frame_time + 1;
        note_loss(self->lost, "the frames' times are lost: the encoder %s has one steady rate",
                  encoder->codec->name);
    }
    self->last_frame_time = frame->pts;
    self->frame_duration =
        ffmpeg.av_rescale_q(job->source->duration, self->source_tick, encoder->time_base);
    frame->sample_aspect_ratio = encoder->sample_aspect_ratio;
    frame->color_primaries = encoder->color_primaries;
    frame->color_trc = encoder->color_trc;
    frame->colorspace = encoder->colorspace;
    frame->color_range = encoder->color_range;
    bool encoded = track_encode(self, frame, error);
    ffmpeg.av_frame_unref(frame);
    return encoded;
}
