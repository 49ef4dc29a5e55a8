/* Sound and subtitles, converted for a container that does not hold them as they are. */
#include "base/numbers.h"
#include "io/codecs/ffmpeg_track.h"

#include <string.h>

/* ---- Sound ---- */

static void choose_sound_format(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    enum { BITS_A_CHANNEL = 96000, USUAL_SAMPLE_RATE = 48000 };
    static const uint64_t layouts[MOST_CHANNELS] = {
        AV_CH_LAYOUT_MONO,    AV_CH_LAYOUT_STEREO,       AV_CH_LAYOUT_SURROUND,
        AV_CH_LAYOUT_QUAD,    AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK,
        AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1};
    int channels = clamp_int(decoder->ch_layout.nb_channels, 1, MOST_CHANNELS);
    ffmpeg.av_channel_layout_from_mask(&encoder->ch_layout, layouts[channels - 1]);
    encoder->sample_rate = USUAL_SAMPLE_RATE;
    if (encoder->codec_id == AV_CODEC_ID_FLAC) {
        bool is_deep = ffmpeg.av_get_bytes_per_sample(decoder->sample_fmt) > 2;
        encoder->sample_fmt = is_deep ? AV_SAMPLE_FMT_S32 : AV_SAMPLE_FMT_S16;
        encoder->sample_rate = decoder->sample_rate;
    } else {
        bool is_opus = encoder->codec_id == AV_CODEC_ID_OPUS;
        encoder->sample_fmt = is_opus ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
        encoder->bit_rate = (int64_t)BITS_A_CHANNEL * channels;
        if (!is_opus && decoder->sample_rate == 44100)
            encoder->sample_rate = decoder->sample_rate;
    }
    encoder->time_base = (AVRational){1, encoder->sample_rate};
}

bool sound_track_open(track *self, const AVStream *source, const char *encoder, srcnn_error *error)
{
    if (!(self->decoder = open_decoder(source, 1, 1, error)) ||
        !track_create_encoder(self, encoder, error))
        return false;
    choose_sound_format(self->encoder, self->decoder);
    return track_start_encoder(self, NULL, error);
}

static bool sounds_alike(const AVFrame *a, const AVFrame *b)
{
    return a->format == b->format && a->sample_rate == b->sample_rate &&
           ffmpeg.av_channel_layout_compare(&a->ch_layout, &b->ch_layout) == 0;
}

/* A broadcast may change from stereo to surround. Gaps are filled with silence. */
static bool fit_filters(track *self, srcnn_error *error)
{
    const AVCodecContext *encoder = self->encoder;
    AVChannelLayout *layout = &self->frame->ch_layout;
    if (layout->order == AV_CHANNEL_ORDER_UNSPEC)
        ffmpeg.av_channel_layout_default(layout, layout->nb_channels);
    if (self->filtered_like && sounds_alike(self->filtered_like, self->frame))
        return true;
    filter_chain_close(&self->filters);
    ffmpeg.av_frame_free(&self->filtered_like);
    if (!(self->filtered_like = ffmpeg.av_frame_clone(self->frame)))
        return FAIL_MEMORY(error);
    char channels[64], filters[200];
    ffmpeg.av_channel_layout_describe(&encoder->ch_layout, channels, sizeof channels);
    snprintf(filters, sizeof filters,
             "aresample=async=1,aformat=sample_fmts=%s:sample_rates=%d:channel_layouts=%s",
             ffmpeg.av_get_sample_fmt_name(encoder->sample_fmt), encoder->sample_rate, channels);
    if (!filter_chain_open(&self->filters, self->frame, self->source_tick, filters, 1, error))
        return false;
    ffmpeg.av_buffersink_set_frame_size(self->filters.sink, (unsigned)encoder->frame_size);
    return true;
}

/* A NULL frame ends the filters. */
static bool filter_and_encode(track *self, AVFrame *decoded, srcnn_error *error)
{
    AVFrame *frame = self->frame;
    AVRational tick = ffmpeg.av_buffersink_get_time_base(self->filters.sink);
    int code = ffmpeg.av_buffersrc_add_frame(self->filters.source, decoded);
    while (code >= 0 && (code = ffmpeg.av_buffersink_get_frame(self->filters.sink, frame)) >= 0) {
        if (frame->pts != AV_NOPTS_VALUE)
            frame->pts = ffmpeg.av_rescale_q(frame->pts, tick, self->encoder->time_base);
        bool encoded = track_encode(self, frame, error);
        ffmpeg.av_frame_unref(frame);
        if (!encoded)
            return false;
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ||
           ffmpeg_check(code, "cannot convert the sound", error);
}

/* What cannot be decoded leaves a gap. */
static bool survive(const track *self, int code, srcnn_error *error)
{
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0 && code != AVERROR(EAGAIN) && code != AVERROR_EOF)
        note_loss(self->lost, "parts of %s are damaged, and were left out", self->name.text);
    return true;
}

bool sound_track_write(track *self, const AVPacket *packet, srcnn_error *error)
{
    if (packet && packet->size == 0)
        return true;
    int code = ffmpeg.avcodec_send_packet(self->decoder, packet);
    while (code >= 0 && (code = ffmpeg.avcodec_receive_frame(self->decoder, self->frame)) >= 0) {
        self->frame->pts = self->frame->best_effort_timestamp;
        if (!fit_filters(self, error) || !filter_and_encode(self, self->frame, error))
            return false;
    }
    if (!survive(self, code, error))
        return false;
    return packet || ((!self->filters.graph || filter_and_encode(self, NULL, error)) &&
                      track_encode(self, NULL, error));
}

/* ---- Subtitles ---- */

bool subtitle_track_open(track *self, const AVStream *source, const char *encoder,
                         srcnn_error *error)
{
    if (!(self->decoder = open_decoder(source, 1, INT_MAX, error)) ||
        !track_create_encoder(self, encoder, error))
        return false;
    size_t size = (size_t)self->decoder->subtitle_header_size;
    self->encoder->time_base = (AVRational){1, 1000};
    self->encoder->subtitle_header_size = (int)size;
    self->encoder->subtitle_header = ffmpeg.av_mallocz(size + 1);
    if (!self->encoder->subtitle_header)
        return FAIL_MEMORY(error);
    if (size > 0)
        memcpy(self->encoder->subtitle_header, self->decoder->subtitle_header, size);
    return track_start_encoder(self, NULL, error);
}

static bool encode_subtitle(track *self, const AVSubtitle *text, const AVPacket *source,
                            srcnn_error *error)
{
    enum { MARKUP_BYTES = 4096 };
    AVPacket *packet = self->packet;
    int code = ffmpeg.av_new_packet(packet, MARKUP_BYTES + 16 * min_int(source->size, 1 << 20));
    if (code >= 0)
        code = ffmpeg.avcodec_encode_subtitle(self->encoder, packet->data, packet->size, text);
    if (!ffmpeg_check(code, "cannot convert the subtitles", error))
        return false;
    ffmpeg.av_shrink_packet(packet, code);
    packet->pts = packet->dts = source->pts;
    packet->duration = source->duration;
    packet->flags |= AV_PKT_FLAG_KEY;
    if (self->encoder->codec_id == AV_CODEC_ID_MOV_TEXT && self->has_begun &&
        ffmpeg.av_rescale_q(source->pts, self->source_tick, self->stream->time_base) <
            self->last_time + self->last_duration)
        note_loss(self->lost, "lines of %s overlap, and timed text shows only one at a time",
                  self->name.text);
    return track_write(self, packet, self->source_tick, error);
}

bool subtitle_track_write(track *self, AVPacket *packet, srcnn_error *error)
{
    AVSubtitle text;
    int decoded = 0;
    int code = ffmpeg.avcodec_decode_subtitle2(self->decoder, &text, &decoded, packet);
    if (code < 0 || !decoded)
        return survive(self, code, error);
    bool written = text.num_rects == 0 || encode_subtitle(self, &text, packet, error);
    ffmpeg.avsubtitle_free(&text);
    return written;
}
