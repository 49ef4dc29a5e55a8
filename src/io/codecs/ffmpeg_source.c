#include "io/codecs/ffmpeg_source.h"

#include <stdlib.h>
#include <string.h>

static const size_t MOST_WAITING_BYTES = 500000000;

void packet_list_free(packet_list *self)
{
    for (size_t i = 0; i < packet_count(self); i++)
        ffmpeg.av_packet_free(&(AVPacket *){packet_at(self, i)});
    buffer_free(&self->pointers);
    self->bytes = 0;
}

/* Takes the packet's contents. */
static bool keep_packet(packet_list *list, AVPacket *packet, srcnn_error *error)
{
    list->bytes += sizeof *packet + (size_t)packet->size;
    if (list->bytes > MOST_WAITING_BYTES)
        return FAIL(error, SRCNN_ERROR_LIMIT,
                    "it has over %zu MB of other streams between two frames, which is the limit",
                    MOST_WAITING_BYTES / 1000000);
    AVPacket *kept = ffmpeg.av_packet_alloc();
    if (!kept || !buffer_append(&list->pointers, &kept, sizeof(AVPacket *), error)) {
        ffmpeg.av_packet_free(&kept);
        return FAIL_MEMORY(error);
    }
    ffmpeg.av_packet_move_ref(kept, packet);
    return true;
}

bool is_bookkeeping(const AVFormatContext *file, const AVStream *stream)
{
    const AVCodecParameters *kind = stream->codecpar;
    return kind->codec_type == AVMEDIA_TYPE_DATA &&
           (kind->codec_id == AV_CODEC_ID_DVD_NAV || kind->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
            (kind->codec_tag == MKTAG('t', 'e', 'x', 't') && file->nb_chapters > 0));
}

static const char *content_of(const AVStream *stream)
{
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return "cover";
    switch (stream->codecpar->codec_type) {
    case AVMEDIA_TYPE_VIDEO:
        return "video";
    case AVMEDIA_TYPE_AUDIO:
        return "sound";
    case AVMEDIA_TYPE_SUBTITLE:
        return "subtitle track";
    case AVMEDIA_TYPE_ATTACHMENT:
        return "attached file";
    default:
        return "data";
    }
}

stream_name name_stream(const AVStream *stream)
{
    stream_name name;
    snprintf(name.text, sizeof name.text, "the %s in stream %d (%s)", content_of(stream),
             stream->index, ffmpeg.avcodec_get_name(stream->codecpar->codec_id));
    return name;
}

/* Such a file may start, stop and be joined anywhere. */
static bool is_broadcast(const ffmpeg_source *self)
{
    return self->file->iformat->flags & AVFMT_TS_DISCONT;
}

static bool is_iso(const ffmpeg_source *self)
{
    return strstr(self->file->iformat->name, "mp4");
}

static bool fail_cut_off(const ffmpeg_source *self, srcnn_error *error)
{
    if (!self->file->pb->seekable && is_iso(self))
        return FAIL_DATA(error, "the video is cut off, or has its index at the end, which a pipe "
                                "cannot go back from; name the file");
    return FAIL_DATA(error, "the video is cut off");
}

static bool ends_inside_a_packet(const ffmpeg_source *self)
{
    int64_t packet_size = 0;
    if (!self->file->pb->eof_reached || strcmp(self->file->iformat->name, "mpegts") != 0)
        return false;
    ffmpeg.av_opt_get_int(self->file->priv_data, "ts_packetsize", 0, &packet_size);
    return packet_size > 0 && self->file->pb->pos % packet_size != 0;
}

static bool check_unbroken(const ffmpeg_source *self, srcnn_error *error)
{
    if (!ffmpeg_met_early_end() && !ends_inside_a_packet(self))
        return true;
    if (is_broadcast(self))
        note_loss(self->job->lost, "parts of the recording are cut off or damaged");
    return is_broadcast(self) || fail_cut_off(self, error);
}

/* An MP4's index may come last, and FFmpeg makes do with a part of it. */
static bool index_is_whole(const ffmpeg_source *self)
{
    AVIOContext *io = self->file->pb;
    if (!io->seekable || !is_iso(self))
        return true;
    int64_t place = ffmpeg.avio_seek(io, 0, SEEK_CUR), end = ffmpeg.avio_size(io), box = 0;
    bool is_whole = true;
    while (end - box >= 8 && ffmpeg.avio_seek(io, box, SEEK_SET) >= 0) {
        int64_t size = ffmpeg.avio_rb32(io);
        bool is_index = ffmpeg.avio_rb32(io) == MKBETAG('m', 'o', 'o', 'v');
        if (size == 1)
            size = (int64_t)ffmpeg.avio_rb64(io);
        is_whole = !is_index || size <= end - box;
        if (is_index || size < 8 || size > end - box)
            break;
        box += size;
    }
    ffmpeg.avio_seek(io, place, SEEK_SET);
    return is_whole;
}

/* Finds a cut at once, and not after hours of work. */
static bool index_fits(const ffmpeg_source *self)
{
    int64_t size = self->file->pb->seekable ? ffmpeg.avio_size(self->file->pb) : INT64_MAX;
    for (unsigned i = 0; i < self->file->nb_streams; i++) {
        AVStream *stream = self->file->streams[i];
        int count = ffmpeg.avformat_index_get_entries_count(stream);
        const AVIndexEntry *last = ffmpeg.avformat_index_get_entry(stream, count - 1);
        if (last && last->pos > size - last->size)
            return false;
    }
    return true;
}

static bool choose_video(ffmpeg_source *self, srcnn_error *error)
{
    int best = ffmpeg.av_find_best_stream(self->file, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best < 0 || self->file->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return FAIL_DATA(error, "the file has no video in it");
    self->video = self->file->streams[best];
    return true;
}

static bool check_stated_sizes(const ffmpeg_source *self, srcnn_error *error)
{
    for (unsigned i = 0; i < self->file->nb_streams; i++) {
        const AVCodecParameters *kind = self->file->streams[i]->codecpar;
        if (kind->codec_type == AVMEDIA_TYPE_VIDEO && kind->width > 0 && kind->height > 0 &&
            !check_source_size(kind->width, kind->height, self->job->max_pixels, error))
            return false;
    }
    return true;
}

static bool survey(ffmpeg_source *self, srcnn_error *error)
{
    if (!check_stated_sizes(self, error))
        return false;
    if (!index_is_whole(self) || !index_fits(self))
        return fail_cut_off(self, error);
    int code = ffmpeg.avformat_find_stream_info(self->file, NULL);
    return check_unbroken(self, error) &&
           ffmpeg_check(code, "the video is cut off or damaged", error) &&
           check_stated_sizes(self, error) && choose_video(self, error);
}

bool source_open(ffmpeg_source *self, const decoding *job, srcnn_error *error)
{
    self->job = self->input.job = job;
    self->keeps_others = container_of(job->destination) && !job->first_only;
    self->file = ffmpeg_open_input(&self->input, error);
    if (!self->file || !survey(self, error))
        return false;
    self->stream_count = self->file->nb_streams;
    self->expected = allocate(self->stream_count, sizeof *self->expected, error);
    if (!self->expected)
        return false;
    for (unsigned i = 0; i < self->stream_count; i++) {
        self->expected[i] = AV_NOPTS_VALUE;
        if (!self->keeps_others && self->file->streams[i] != self->video)
            self->file->streams[i]->discard = AVDISCARD_ALL;
    }
    if (is_broadcast(self) && self->file->start_time != AV_NOPTS_VALUE)
        self->shift = -self->file->start_time;
    return true;
}

static int64_t latest_expected(const ffmpeg_source *self)
{
    int64_t latest = AV_NOPTS_VALUE;
    for (unsigned i = 0; i < self->stream_count; i++)
        latest = FFMAX(latest, self->expected[i]);
    return latest;
}

/* Moves a broadcast's times to a clock that starts at 0 and does not jump. A stream that goes on
 * where the others are has only paused. */
static void mend_times(ffmpeg_source *self, const AVStream *stream, AVPacket *packet)
{
    const int64_t most_back = AV_TIME_BASE / 2, most_ahead = 10LL * AV_TIME_BASE;
    AVRational tick = stream->time_base;
    enum AVMediaType type = stream->codecpar->codec_type;
    if (packet->dts != AV_NOPTS_VALUE && (stream == self->video || type == AVMEDIA_TYPE_AUDIO)) {
        int64_t *expected = &self->expected[stream->index];
        int64_t time = ffmpeg.av_rescale_q(packet->dts, tick, AV_TIME_BASE_Q);
        int64_t jump = *expected == AV_NOPTS_VALUE ? 0 : time + self->shift - *expected;
        if (jump < -most_back ||
            (jump > most_ahead && time + self->shift > latest_expected(self) + most_ahead))
            self->shift -= jump;
        *expected =
            time + self->shift + ffmpeg.av_rescale_q(packet->duration, tick, AV_TIME_BASE_Q);
    }
    int64_t shift = ffmpeg.av_rescale_q(self->shift, AV_TIME_BASE_Q, tick);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts += shift;
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts += shift;
}

static bool read_packet(ffmpeg_source *self, AVPacket *packet, bool *ended, srcnn_error *error)
{
    int code = ffmpeg.av_read_frame(self->file, packet);
    if (!check_unbroken(self, error))
        return false;
    *ended = code == AVERROR_EOF;
    if (*ended)
        return ffmpeg_check(self->file->pb->error, "cannot read", error);
    return ffmpeg_check(code, "the video is cut off or damaged", error);
}

static bool set_aside(ffmpeg_source *self, const AVStream *stream, AVPacket *packet,
                      srcnn_error *error)
{
    if (!self->keeps_others || is_bookkeeping(self->file, stream))
        return true;
    if ((unsigned)stream->index < self->stream_count)
        return keep_packet(&self->waiting, packet, error);
    note_loss(self->job->lost, "%s is lost: it begins only later in the file",
              name_stream(stream).text);
    return true;
}

bool source_next(ffmpeg_source *self, AVPacket *packet, bool *ended, srcnn_error *error)
{
    for (;;) {
        ffmpeg.av_packet_unref(packet);
        if (!read_packet(self, packet, ended, error))
            return false;
        if (*ended)
            return true;
        const AVStream *stream = self->file->streams[packet->stream_index];
        if (is_broadcast(self) && (unsigned)stream->index < self->stream_count)
            mend_times(self, stream, packet);
        if (stream == self->video)
            return true;
        if (!set_aside(self, stream, packet, error))
            return false;
    }
}

void source_close(ffmpeg_source *self)
{
    packet_list_free(&self->waiting);
    ffmpeg.av_frame_free(&self->first);
    ffmpeg_close_file(self->file);
    free(self->expected);
}
