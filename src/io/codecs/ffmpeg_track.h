/* One stream of a container being written. */
#pragma once

#include "io/codecs/ffmpeg_source.h"

/* Starts as all zeros. */
typedef struct track {
    AVFormatContext *file;
    AVStream *stream; /* NULL if the source's stream is left out */
    losses *lost;     /* once writing has begun */
    stream_name name; /* of the source's stream */
    AVRational source_tick;
    bool has_begun;
    int64_t last_time, last_duration; /* in the stream's ticks */

    /* For what is not copied as it is. */
    AVCodecContext *decoder, *encoder;
    filter_chain filters;
    AVFrame *frame, *filtered_like;
    AVPacket *packet;
    int64_t last_frame_time, frame_duration; /* of a video, in its encoder's ticks */
} track;

/* Adds the track's stream to the file. */
bool track_open(track *self, AVFormatContext *file, srcnn_error *error);

/* Gives the track an encoder that is yet to be set up and started. */
bool track_create_encoder(track *self, const char *name, srcnn_error *error);

/* Leaves in `options`, which may be NULL, those that the encoder does not know. */
bool track_start_encoder(track *self, AVDictionary **options, srcnn_error *error);

/* Takes the packet's contents. Its times are in `tick`. */
bool track_write(track *self, AVPacket *packet, AVRational tick, srcnn_error *error);

/* Encodes a frame, or for NULL all that is held back. */
bool track_encode(track *self, const AVFrame *frame, srcnn_error *error);

void track_close(track *self);

/* ---- The video ---- */

bool video_track_open(track *self, const encoding *job, srcnn_error *error);
bool video_track_write(track *self, const encoding *job, srcnn_error *error);

/* The step of opening that starts the encoder, with its options. */
bool video_track_start(track *self, const encoding *job, srcnn_error *error);

/* ---- Sound and subtitles that the container does not hold as they are ---- */

enum { MOST_CHANNELS = 8 }; /* that the encoders take */

bool sound_track_open(track *self, const AVStream *source, const char *encoder, srcnn_error *error);

/* A NULL packet ends the track. */
bool sound_track_write(track *self, const AVPacket *packet, srcnn_error *error);

bool subtitle_track_open(track *self, const AVStream *source, const char *encoder,
                         srcnn_error *error);
bool subtitle_track_write(track *self, AVPacket *packet, srcnn_error *error);
