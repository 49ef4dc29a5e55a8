/* What the formats of video share, and the containers that FFmpeg reads and writes for us. */
#pragma once

#include "io/codec.h"

/* Lists are of FFmpeg's names, separated by spaces. */
typedef struct container {
    codec format;
    const char *muxer;
    const char *holds_video; /* NULL for nearly any */
    const char *holds;       /* the kinds of sound and subtitles that are copied as they are */
    const char *holds_tags;  /* of the whole file; NULL for any */
    const char *video_encoder, *deep_encoder; /* the second for more than 8 bits */
    const char *sound_encoder, *subtitle_encoder;
    bool is_quicktime; /* or descended from it; only those can state a rotation */
    bool holds_chapters, holds_covers, holds_files;
} container;

extern const codec *const mkv_codec;

/* As codec_by_content() and codec_by_extension(), for what is no picture. */
const codec *container_by_content(const uint8_t head[HEAD_SIZE]);
const codec *container_by_extension(const char *extension);

/* NULL for any other format, and for NULL. */
const container *container_of(const codec *format);

/* Frames a second, where a file does not say. */
enum { USUAL_RATE = 25 };

/* Fills in the unstated colours as players do, by the size, and sets the shape's matrix. */
void guess_colours(video_format *format);

/* Waits for bytes from the job's descriptor, and returns how many came: 0 at the end, or once the
 * job is abandoned, and -1 with errno set. */
int read_stream(const decoding *job, void *bytes, size_t most);

/* ---- In a build with FFmpeg ---- */

bool ffmpeg_open_reading(decoding *job, srcnn_error *error);
bool ffmpeg_read(decoding *job, srcnn_error *error);
void ffmpeg_close_reading(decoding *job);
bool ffmpeg_open_writing(encoding *job, srcnn_error *error);
bool ffmpeg_write(encoding *job, srcnn_error *error);
bool ffmpeg_finish_writing(encoding *job, srcnn_error *error);
void ffmpeg_close_writing(encoding *job);
bool ffmpeg_place_planes(picture *result, srcnn_error *error);
