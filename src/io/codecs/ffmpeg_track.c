#include "io/codecs/ffmpeg_track.h"

bool track_open(track *self, AVFormatContext *file, srcnn_error *error)
{
    self->file = file;
    self->stream = ffmpeg.avformat_new_stream(file, NULL);
    self->frame = ffmpeg.av_frame_alloc();
    self->packet = ffmpeg.av_packet_alloc();
    return (self->stream && self->frame && self->packet) || FAIL_MEMORY(error);
}

bool track_create_encoder(track *self, const char *name, srcnn_error *error)
{
    const AVCodec *kind = ffmpeg.avcodec_find_encoder_by_name(name);
    const AVCodecDescriptor *format = ffmpeg.avcodec_descriptor_get_by_name(name);
    if (!kind && format) /* as in h264, for libx264 */
        kind = ffmpeg.avcodec_find_encoder(format->id);
    if (!kind)
        return FAIL(error, SRCNN_ERROR_UNAVAILABLE,
                    "FFmpeg has no encoder %s here; ffmpeg -encoders lists those for --codec",
                    name);
    self->encoder = ffmpeg.avcodec_alloc_context3(kind);
    if (!self->encoder)
        return FAIL_MEMORY(error);
    if (self->file->oformat->flags & AVFMT_GLOBALHEADER)
        self->encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return true;
}

bool track_start_encoder(track *self, AVDictionary **options, srcnn_error *error)
{
    char action[100];
    snprintf(action, sizeof action, "cannot start the encoder %s", self->encoder->codec->name);
    int code = ffmpeg.avcodec_open2(self->encoder, NULL, options);
    if (code >= 0)
        code = ffmpeg.avcodec_parameters_from_context(self->stream->codecpar, self->encoder);
    self->stream->time_base = self->encoder->time_base;
    return ffmpeg_check(code, action, error);
}

/* Muxers refuse a packet without a time, or one that is not after the last. */
static void keep_in_order(track *self, AVPacket *packet)
{
    if (packet->dts == AV_NOPTS_VALUE && packet->pts == AV_NOPTS_VALUE)
        packet->dts = self->last_time + self->last_duration;
    if (packet->dts == AV_NOPTS_VALUE)
        packet->dts = packet->pts;
    int64_t least = self->last_time + !(self->file->oformat->flags & AVFMT_TS_NONSTRICT);
    if (self->has_begun && packet->dts < least)
        packet->dts = least;
    packet->pts = FFMAX(packet->pts, packet->dts);
    self->has_begun = true;
    self->last_time = packet->dts;
    self->last_duration = packet->duration;
}

bool track_write(track *self, AVPacket *packet, AVRational tick, srcnn_error *error)
{
    ffmpeg.av_packet_rescale_ts(packet, tick, self->stream->time_base);
    keep_in_order(self, packet);
    packet->stream_index = self->stream->index;
    packet->pos = -1;
    return ffmpeg_check(ffmpeg.av_interleaved_write_frame(self->file, packet), "cannot write",
                        error);
}

bool track_encode(track *self, const AVFrame *frame, srcnn_error *error)
{
    int code = ffmpeg.avcodec_send_frame(self->encoder, frame);
    while (code >= 0 && (code = ffmpeg.avcodec_receive_packet(self->encoder, self->packet)) >= 0) {
        if (self->frame_duration > 0) /* only the last frame's matters: times give the others */
            self->packet->duration = self->frame_duration;
        if (!track_write(self, self->packet, self->encoder->time_base, error))
            return false;
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ||
           ffmpeg_check(code, "cannot encode", error);
}

void track_close(track *self)
{
    filter_chain_close(&self->filters);
    ffmpeg.avcodec_free_context(&self->decoder);
    ffmpeg.avcodec_free_context(&self->encoder);
    ffmpeg.av_frame_free(&self->frame);
    ffmpeg.av_frame_free(&self->filtered_like);
    ffmpeg.av_packet_free(&self->packet);
}
