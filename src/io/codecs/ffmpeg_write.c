/* Writes a container: the enlarged video, and all else that its source had. */
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/ffmpeg_track.h"

#include <stdlib.h>
#include <string.h>

typedef struct writer {
    const encoding *job;
    const container *kind;
    const ffmpeg_source *source; /* NULL for Y4M */
    AVFormatContext *file;
    track *tracks; /* by the source's streams */
    unsigned track_count;
    track *video;
    losses on_the_way; /* kept apart until the end, since the reader notes its own meanwhile */
} writer;

/* ---- Tags and chapters ---- */

static bool is_among_tags(const char *key, const char *keys)
{
    char plain[64];
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(key, "-"), key); /* without a language */
    return is_among_words(plain, keys);
}

/* Tags about the old file's making, which the muxer writes anew or which no longer hold. */
static bool is_stale(const char *key)
{
    return is_among_tags(key,
                         "encoder software major_brand minor_version compatible_brands vendor_id "
                         "alpha_mode duration bps number_of_frames number_of_bytes") ||
           strncmp(key, "_STATISTICS_", strlen("_STATISTICS_")) == 0;
}

/* What a player or the muxer needs, even under --strip. */
static bool is_functional(const char *key)
{
    return is_among_words(key, "language filename mimetype");
}

static bool is_kept(const char *key, bool strip)
{
    if (strip)
        return is_functional(key);
    return !is_stale(key);
}

static const AVDictionaryEntry *next_tag(const AVDictionary *tags, const AVDictionaryEntry *last)
{
    return ffmpeg.av_dict_get(tags, "", last, AV_DICT_IGNORE_SUFFIX);
}

static bool copy_tags(const AVDictionary *from, AVDictionary **to, bool strip, srcnn_error *error)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = next_tag(from, tag));)
        if (is_kept(tag->key, strip) && ffmpeg.av_dict_set(to, tag->key, tag->value, 0) < 0)
            return FAIL_MEMORY(error);
    return true;
}

static bool copy_chapters(const writer *self, srcnn_error *error)
{
    const AVFormatContext *from = self->source->file;
    AVFormatContext *to = self->file;
    if (from->nb_chapters == 0 || !self->source->keeps_others)
        return true;
    if (!self->kind->holds_chapters) {
        note_loss(self->job->lost, "the chapters are lost: %s has no place for them",
                  self->kind->format.name);
        return true;
    }
    if (!(to->chapters = ffmpeg.av_calloc(from->nb_chapters, sizeof(AVChapter *))))
        return FAIL_MEMORY(error);
    for (unsigned i = 0; i < from->nb_chapters; i++) {
        AVChapter *chapter = ffmpeg.av_mallocz(sizeof *chapter);
        if (!chapter)
            return FAIL_MEMORY(error);
        *chapter = *from->chapters[i];
        chapter->metadata = NULL;
        to->chapters[to->nb_chapters++] = chapter;
        if (!copy_tags(from->chapters[i]->metadata, &chapter->metadata, false, error))
            return false;
    }
    return true;
}

/* ---- The other streams ---- */

static bool copy_stream(track *self, const AVStream *source, srcnn_error *error)
{
    if (ffmpeg.avcodec_parameters_copy(self->stream->codecpar, source->codecpar) < 0)
        return FAIL_MEMORY(error);
    self->stream->codecpar->codec_tag = 0;
    self->stream->time_base = source->time_base;
    if (source->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) /* or MP4 would round its times */
        self->stream->time_base = (AVRational){1, source->codecpar->sample_rate};
    return true;
}

/* Matroska has a cover as an attached file. */
static bool attach_cover(track *self, const AVStream *source, srcnn_error *error)
{
    AVCodecParameters *file = self->stream->codecpar;
    const AVPacket *cover = &source->attached_pic;
    bool is_png = source->codecpar->codec_id == AV_CODEC_ID_PNG;
    file->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    file->codec_id = source->codecpar->codec_id;
    file->extradata_size = cover->size;
    file->extradata = ffmpeg.av_mallocz((size_t)cover->size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!file->extradata ||
        ffmpeg.av_dict_set(&self->stream->metadata, "filename", is_png ? "cover.png" : "cover.jpg",
                           AV_DICT_DONT_OVERWRITE) < 0)
        return FAIL_MEMORY(error);
    memcpy(file->extradata, cover->data, (size_t)cover->size);
    self->stream->disposition = 0;
    return true;
}

typedef enum fate { LOST, COPIED, ATTACHED, SOUND_CONVERTED, TEXT_CONVERTED } fate;

static fate fate_of_cover(const container *kind)
{
    if (kind->holds_covers)
        return COPIED;
    return kind->holds_files ? ATTACHED : LOST;
}

static fate fate_of(const container *kind, const AVStream *stream)
{
    const AVCodecParameters *form = stream->codecpar;
    const AVCodecDescriptor *about = ffmpeg.avcodec_descriptor_get(form->codec_id);
    if (form->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return kind->holds_files ? COPIED : LOST;
    if (!about)
        return LOST;
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC &&
        is_among_words(about->name, "mjpeg png"))
        return fate_of_cover(kind);
    bool is_sound = form->codec_type == AVMEDIA_TYPE_AUDIO;
    if (is_sound && (form->sample_rate <= 0 || form->ch_layout.nb_channels <= 0))
        return LOST;
    if (is_among_words(about->name, kind->holds))
        return COPIED;
    if (!ffmpeg.avcodec_find_decoder(form->codec_id))
        return LOST;
    if (is_sound)
        return form->ch_layout.nb_channels <= MOST_CHANNELS ? SOUND_CONVERTED : LOST;
    /* Captions tell their times only as they are decoded. */
    bool is_text = about->props & AV_CODEC_PROP_TEXT_SUB && form->codec_id != AV_CODEC_ID_EIA_608;
    return is_text && kind->subtitle_encoder ? TEXT_CONVERTED : LOST;
}

static bool start_track(const writer *self, track *added, const AVStream *source,
                        srcnn_error *error)
{
    if (!track_open(added, self->file, error))
        return false;
    added->name = name_stream(source);
    added->source_tick = source->time_base;
    added->stream->disposition = source->disposition;
    return copy_tags(source->metadata, &added->stream->metadata, self->job->strip, error);
}

static bool add_other(const writer *self, const AVStream *source, srcnn_error *error)
{
    const container *kind = self->kind;
    track *added = &self->tracks[source->index];
    fate chosen = fate_of(kind, source);
    if (is_bookkeeping(self->source->file, source))
        return true;
    if (chosen == LOST) {
        note_loss(self->job->lost, "%s is lost: srcnn cannot put it in %s",
                  name_stream(source).text, kind->format.name);
        return true;
    }
    if (!start_track(self, added, source, error))
        return false;
    if (chosen == COPIED)
        return copy_stream(added, source, error);
    if (chosen == ATTACHED)
        return attach_cover(added, source, error);
    if (chosen == SOUND_CONVERTED && !sound_track_open(added, source, kind->sound_encoder, error))
        return false;
    if (chosen == TEXT_CONVERTED &&
        !subtitle_track_open(added, source, kind->subtitle_encoder, error))
        return false;
    bool is_lossless = added->encoder->codec_id == AV_CODEC_ID_FLAC ||
                       (chosen == TEXT_CONVERTED && source->codecpar->codec_id != AV_CODEC_ID_ASS);
    if (!is_lossless)
        note_loss(self->job->lost, "%s was converted to %s, as %s cannot hold it",
                  name_stream(source).text, ffmpeg.avcodec_get_name(added->encoder->codec_id),
                  kind->format.name);
    return true;
}

static bool add_tracks(writer *self, srcnn_error *error)
{
    const ffmpeg_source *source = self->source;
    self->track_count = source ? source->stream_count : 1;
    self->tracks = allocate(self->track_count, sizeof *self->tracks, error);
    if (!self->tracks)
        return false;
    for (unsigned i = 0; i < self->track_count; i++)
        self->tracks[i].lost = &self->on_the_way;
    self->video = &self->tracks[source ? source->video->index : 0];
    if (!source)
        return track_open(self->video, self->file, error) &&
               video_track_open(self->video, self->job, error);
    for (unsigned i = 0; i < self->track_count; i++) {
        const AVStream *stream = source->file->streams[i];
        if (stream == source->video && !(start_track(self, self->video, stream, error) &&
                                         video_track_open(self->video, self->job, error)))
            return false;
        if (stream != source->video && source->keeps_others && !add_other(self, stream, error))
            return false;
    }
    return copy_tags(source->file->metadata, &self->file->metadata, self->job->strip, error) &&
           copy_chapters(self, error);
}

static bool write_other(track *to, AVPacket *packet, srcnn_error *error)
{
    if (!to->stream || to->stream->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return true;
    if (!to->encoder)
        return track_write(to, packet, to->source_tick, error);
    if (to->encoder->codec_type == AVMEDIA_TYPE_AUDIO)
        return sound_track_write(to, packet, error);
    return subtitle_track_write(to, packet, error);
}

/* A trimmed MP4 keeps sound from before its start, which other containers would play unless it is
 * stated as padding. Decoders need only the last of it. */
static bool is_trimmed_off(const writer *self, const track *to, const AVPacket *packet)
{
    const double lead_in = 0.025;
    if (!to->stream || to->encoder || self->kind->is_quicktime ||
        to->stream->codecpar->initial_padding > 0)
        return false;
    bool is_sound = to->stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    double time = (double)packet->pts + (is_sound ? (double)packet->duration : 0);
    return packet->pts != AV_NOPTS_VALUE && time * av_q2d(to->source_tick) < -lead_in;
}

static bool write_others(const writer *self, const packet_list *packets, srcnn_error *error)
{
    for (size_t i = 0; i < packet_count(packets); i++) {
        AVPacket *packet = packet_at(packets, i);
        track *to = &self->tracks[packet->stream_index];
        if (!is_trimmed_off(self, to, packet) && !write_other(to, packet, error))
            return false;
    }
    return true;
}

/* ---- The codec ---- */

/* MP4's usual tags are a fixed set. Those of phones, such as the place, need the other kind. */
static bool has_free_tags(const AVFormatContext *file)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = next_tag(file->metadata, tag));)
        if (strchr(tag->key, '.'))
            return true;
    return false;
}

static void note_lost_tags(const writer *self)
{
    const char *held = self->kind->holds_tags;
    for (const AVDictionaryEntry *tag = NULL;
         held && (tag = next_tag(self->file->metadata, tag));) {
        if (is_among_tags(tag->key, held))
            continue;
        plain_name name = plain_name_of((const uint8_t *)tag->key, strlen(tag->key));
        note_loss(self->job->lost, "tags such as %s are lost: %s has no place for them", name.text,
                  self->kind->format.name);
        return;
    }
}

static bool write_header(const writer *self, srcnn_error *error)
{
    AVFormatContext *file = self->file;
    file->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL; /* MP4's tags for 360-degree video */
    int code = 0;
    if (self->kind->is_quicktime && has_free_tags(file))
        code = ffmpeg.av_opt_set(file->priv_data, "movflags", "+use_metadata_tags", 0);
    else
        note_lost_tags(self);
    if (self->kind->is_quicktime && !file->pb->seekable && code >= 0)
        code = ffmpeg.av_opt_set(file->priv_data, "movflags",
                                 "+frag_keyframe+empty_moov+delay_moov+default_base_moof", 0);
    return ffmpeg_check(code < 0 ? code : ffmpeg.avformat_write_header(file, NULL), "cannot write",
                        error);
}

bool ffmpeg_open_writing(encoding *job, srcnn_error *error)
{
    writer *self = job->state = ffmpeg_start(error) ? allocate(1, sizeof *self, error) : NULL;
    if (!self)
        return false;
    *self = (writer){
        .job = job, .kind = container_of(job->format), .source = job->frames->video.container};
    self->file = ffmpeg_open_output(job->file, self->kind->muxer, error);
    return self->file && add_tracks(self, error) && write_header(self, error);
}

bool ffmpeg_write(encoding *job, srcnn_error *error)
{
    const writer *self = job->state;
    const decoded_frame *source = job->source->native;
    return (!source || write_others(self, &source->others, error)) &&
           video_track_write(self->video, job, error);
}

bool ffmpeg_finish_writing(encoding *job, srcnn_error *error)
{
    const writer *self = job->state;
    if (job->frames_written == 0)
        return FAIL_DATA(error, "the video has no frames");
    if (!track_encode(self->video, NULL, error) ||
        (self->source && !write_others(self, &self->source->waiting, error)))
        return false;
    for (track *each = self->tracks; each < self->tracks + self->track_count; each++)
        if (each->encoder && each->encoder->codec_type == AVMEDIA_TYPE_AUDIO &&
            !sound_track_write(each, NULL, error))
            return false;
    note_losses(job->lost, &self->on_the_way);
    return ffmpeg_check(ffmpeg.av_write_trailer(self->file), "cannot write", error);
}

void ffmpeg_close_writing(encoding *job)
{
    writer *self = job->state;
    if (!self)
        return;
    for (unsigned i = 0; self->tracks && i < self->track_count; i++)
        track_close(&self->tracks[i]);
    free(self->tracks);
    ffmpeg_close_file(self->file);
    free(self);
}
