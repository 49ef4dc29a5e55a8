/* Decodes a container's video into frames that are progressive, planar and of one format. */
#include "io/codecs/ffmpeg_source.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    decoding *job;
    ffmpeg_source source;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *decoded; /* empty, or waiting for the filters */
    video_format format;
    int first_packet_size;

    /* The filters are made anew whenever the decoder's frames change. */
    filter_chain filters;
    int filtered_width, filtered_height, filtered_format;
    bool deinterlaces;

    int64_t first_time, last_time, last_duration;
} reader;

static bool is_interlaced(const AVFrame *frame)
{
#if FFMPEG_IS_BEFORE_6_1
    return frame->interlaced_frame;
#else
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#endif
}

static int64_t duration_of(const AVFrame *frame)
{
#if FFMPEG_IS_BEFORE_6_1
    return frame->pkt_duration;
#else
    return frame->duration;
#endif
}

/* ---- Decoding ---- */

/* Like a player, we go on past a frame that cannot be decoded. */
static bool survive(const reader *self, int code, srcnn_error *error)
{
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0)
        note_loss(self->job->lost, "some frames are damaged, and were patched up or left out");
    return true;
}

/* Formats with a J in their names are the plain ones at full range. */
static void drop_jpeg_alias(AVFrame *frame)
{
    const char *name = ffmpeg.av_pix_fmt_desc_get(frame->format)->name;
    if (strncmp(name, "yuvj", 4) != 0)
        return;
    char plain[32];
    snprintf(plain, sizeof plain, "yuv%s", name + 4);
    frame->format = ffmpeg.av_get_pix_fmt(plain);
    frame->color_range = AVCOL_RANGE_JPEG;
}

/* Leaves `decoded` empty after the last frame. */
static bool decode_frame(reader *self, srcnn_error *error)
{
    AVFrame *frame = self->decoded;
    for (int code; (code = ffmpeg.avcodec_receive_frame(self->decoder, frame)) < 0;) {
        if (code == AVERROR_EOF)
            return true;
        if (code == AVERROR(EAGAIN)) {
            bool ended = false;
            if (!source_next(&self->source, self->packet, &ended, error))
                return false;
            if (self->first_packet_size == 0 && self->packet->flags & AV_PKT_FLAG_KEY)
                self->first_packet_size = self->packet->size;
            bool is_empty = !ended && self->packet->size == 0; /* which would mean the end */
            code = is_empty ? 0 : ffmpeg.avcodec_send_packet(self->decoder, self->packet);
        }
        if (!survive(self, code, error))
            return false;
    }
    frame->pts = frame->best_effort_timestamp;
    drop_jpeg_alias(frame);
    bool is_damaged = frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
    return survive(self, is_damaged ? AVERROR_INVALIDDATA : 0, error);
}

/* ---- Filtering ---- */

static bool filters_fit(const reader *self, const AVFrame *frame)
{
    return frame->width == self->filtered_width && frame->height == self->filtered_height &&
           frame->format == self->filtered_format && (self->deinterlaces || !is_interlaced(frame));
}

static bool open_filters(reader *self, const AVFrame *frame, srcnn_error *error)
{
    const srcnn_frame *shape = &self->format.shape;
    turn upright = self->source.upright;
    int planar = pixel_format_of(shape);
    self->filtered_width = frame->width;
    self->filtered_height = frame->height;
    self->filtered_format = frame->format;
    self->deinterlaces |= is_interlaced(frame);
    if (self->deinterlaces)
        note_loss(self->job->lost, "the video is interlaced, and was deinterlaced");

    char convert[160] = "", filters[400];
    const char *range = shape->full_range ? "full" : "limited";
    if (frame->format != planar)
        snprintf(convert, sizeof convert,
                 "scale=interl=-1:flags=bicubic+accurate_rnd+full_chroma_int:out_range=%s:"
                 "in_color_matrix=%s:out_color_matrix=%s,format=%d,",
                 range, matrix_name(shape->matrix), matrix_name(shape->matrix), planar);
    bool runs_upwards = upright.flips_down || frame->linesize[0] < 0;
    snprintf(filters, sizeof filters, "%s%s%s%s%sscale=%d:%d,format=%d%s", convert,
             self->deinterlaces ? "bwdif=mode=send_frame:deint=interlaced," : "",
             upright.transposes ? "transpose=cclock_flip," : "",
             upright.flips_across ? "hflip," : "", upright.flips_down ? "vflip," : "", shape->width,
             shape->height, planar, runs_upwards ? ",copy" : "");
    return filter_chain_open(&self->filters, frame, self->source.video->time_base, filters,
                             self->job->threads, error);
}

/* Gives the filters the next frame, or tells them that none for them will come. */
static bool feed_filters(reader *self, srcnn_error *error)
{
    AVFrame *frame = self->decoded;
    if (!frame->buf[0] && !decode_frame(self, error))
        return false;
    if (!self->filters.graph) {
        self->job->ended = !frame->buf[0];
        if (self->job->ended || !open_filters(self, frame, error))
            return false;
    }
    bool fits = frame->buf[0] && filters_fit(self, frame);
    return ffmpeg_check(ffmpeg.av_buffersrc_add_frame(self->filters.source, fits ? frame : NULL),
                        "cannot convert the frames", error);
}

static bool filter_frame(reader *self, AVFrame *frame, srcnn_error *error)
{
    for (;;) {
        int code = self->filters.graph ? ffmpeg.av_buffersink_get_frame(self->filters.sink, frame)
                                       : AVERROR_EOF;
        if (code != AVERROR_EOF && code != AVERROR(EAGAIN))
            return ffmpeg_check(code, "cannot convert the frames", error);
        if (code == AVERROR_EOF)
            filter_chain_close(&self->filters);
        if (!feed_filters(self, error))
            return false;
    }
}

/* ---- The codec ---- */

static bool wants_picture(const decoding *job)
{
    return job->destination && codec_holds(job->destination, STILL);
}

bool ffmpeg_open_reading(decoding *job, srcnn_error *error)
{
    reader *self = job->state = ffmpeg_start(error) ? allocate(1, sizeof *self, error) : NULL;
    if (!self)
        return false;
    self->job = job;
    self->packet = ffmpeg.av_packet_alloc();
    self->decoded = ffmpeg.av_frame_alloc();
    if (!self->packet || !self->decoded)
        return FAIL_MEMORY(error);
    if (!source_open(&self->source, job, error))
        return false;
    /* Decoders count their padding too. The size itself is checked when it is announced. */
    self->decoder =
        open_decoder(self->source.video, job->threads, 2 * job->max_pixels + 1e5, error);
    if (!self->decoder || !decode_frame(self, error))
        return false;
    if (!self->decoded->buf[0])
        return FAIL_DATA(error, "the video is cut off or damaged: no frame can be decoded");
    return source_describe(&self->source, self->decoded, &self->format, error) &&
           (wants_picture(job) || decoding_announce_video(job, &self->format, error));
}

/* Times must rise, and a bare stream has none. */
static void set_times(reader *self, const AVFrame *frame, picture *result)
{
    AVRational tick = av_rational(self->format.tick);
    AVRational period = av_inv_q(av_rational(self->format.rate));
    long number = self->job->frames_read;
    int64_t usual = FFMAX(ffmpeg.av_rescale_q(1, period, tick), 1);
    int64_t time = self->last_time + self->last_duration;
    if (frame->pts != AV_NOPTS_VALUE)
        time = ffmpeg.av_rescale_q(frame->pts,
                                   ffmpeg.av_buffersink_get_time_base(self->filters.sink), tick);
    if (number == 0)
        self->first_time = time;
    else if (time <= self->last_time)
        time = self->last_time + 1;
    bool has_duration = duration_of(frame) > 0 && !self->deinterlaces;
    result->time = self->last_time = time;
    result->duration = self->last_duration = has_duration ? duration_of(frame) : usual;

    int64_t on_the_beat = self->first_time + ffmpeg.av_rescale_q(number, period, tick);
    if (self->job->destination == &y4m_codec && llabs(time - on_the_beat) > usual / 2)
        note_loss(self->job->lost, "the frames' times are lost: Y4M has one steady rate");
}

/* A video states no quality, so the size of its first key frame stands for that. Above this many
 * bits, the pixels must show whether it is worn. */
static bool is_much_compressed(const reader *self)
{
    const double bits_a_pixel = 2;
    const srcnn_frame *shape = &self->format.shape;
    return self->decoder->codec_descriptor->props & AV_CODEC_PROP_LOSSY &&
           8.0 * self->first_packet_size < bits_a_pixel * shape->width * shape->height;
}

static void free_decoded(void *native)
{
    decoded_frame *self = native;
    ffmpeg.av_frame_free(&self->frame);
    packet_list_free(&self->others);
    free(self);
}

bool ffmpeg_read(decoding *job, srcnn_error *error)
{
    reader *self = job->state;
    picture *result = job->result;
    picture_free(result);
    result->format = job->format;
    result->free_native = free_decoded;
    decoded_frame *next = result->native = allocate(1, sizeof *next, error);
    if (!next || !(next->frame = ffmpeg.av_frame_alloc()))
        return FAIL_MEMORY(error);
    if (!filter_frame(self, next->frame, error))
        return false;
    next->others = self->source.waiting;
    self->source.waiting = (packet_list){0};
    result->lossy = is_much_compressed(self);
    if (wants_picture(job))
        return frame_to_picture(next->frame, &self->format, job, error);
    result->planes = self->format.shape;
    view_planes(next->frame, &result->planes);
    set_times(self, next->frame, result);
    return true;
}

void ffmpeg_close_reading(decoding *job)
{
    reader *self = job->state;
    if (!self)
        return;
    filter_chain_close(&self->filters);
    ffmpeg.av_frame_free(&self->decoded);
    ffmpeg.av_packet_free(&self->packet);
    ffmpeg.avcodec_free_context(&self->decoder);
    source_close(&self->source);
    free(self);
}
