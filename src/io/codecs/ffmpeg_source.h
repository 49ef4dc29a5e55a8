/* A container being read: the packets of its video, and those of the streams beside it. */
#pragma once

#include "io/codecs/ffmpeg.h"

/* Starts as all zeros. */
typedef struct packet_list {
    buffer pointers;
    size_t bytes; /* of their contents */
} packet_list;

static inline size_t packet_count(const packet_list *self)
{
    return self->pointers.size / sizeof(AVPacket *);
}

static inline AVPacket *packet_at(const packet_list *self, size_t index)
{
    return ((AVPacket **)self->pointers.data)[index];
}

void packet_list_free(packet_list *self);

/* How stored pixels become those that are shown. The flips come after the transposition. */
typedef struct turn {
    bool transposes, flips_across, flips_down;
} turn;

typedef struct ffmpeg_source {
    const decoding *job;
    ffmpeg_input input;
    AVFormatContext *file;
    AVStream *video;
    unsigned stream_count; /* at opening; a broadcast or a DVD may begin others later */

    bool keeps_others;   /* else the other streams are not even read */
    packet_list waiting; /* their packets, until a frame takes them along */

    /* A broadcast's clock starts anywhere, and may jump. Both are in microseconds. */
    int64_t shift;
    int64_t *expected; /* each stream's next time, or AV_NOPTS_VALUE */

    /* Once it has been described. */
    AVFrame *first; /* without its pixels */
    bool turned;    /* the pixels are upright, so the rotation is spent */
    turn upright;   /* that makes them so */
} ffmpeg_source;

/* What a decoded picture's `native` is. */
typedef struct decoded_frame {
    AVFrame *frame;
    packet_list others; /* that were read since the frame before */
} decoded_frame;

/* Close the source even if this fails. */
bool source_open(ffmpeg_source *self, const decoding *job, srcnn_error *error);

/* Fills `packet` with the video's next, or sets `ended`. */
bool source_next(ffmpeg_source *self, AVPacket *packet, bool *ended, srcnn_error *error);

bool source_describe(ffmpeg_source *source, AVFrame *first, video_format *format,
                     srcnn_error *error);

/* Of HDR10. The source may be NULL. */
side_data source_mastering(const ffmpeg_source *source);
side_data source_light_level(const ffmpeg_source *source);

void source_close(ffmpeg_source *self);

/* Whether a stream only repeats what the file's chapters or its timecode tag say. */
bool is_bookkeeping(const AVFormatContext *file, const AVStream *stream);

/* Such as "the sound in stream 1 (aac)". */
typedef struct stream_name {
    char text[100];
} stream_name;

stream_name name_stream(const AVStream *stream);
