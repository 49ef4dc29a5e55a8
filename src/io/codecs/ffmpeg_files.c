/* FFmpeg's containers, over files that we opened. */
#include "base/text.h"
#include "io/codecs/ffmpeg.h"
#include "io/files/os.h"

#include <string.h>

enum { BUFFER_BYTES = 1 << 16 };

/* Demuxers whose whole job is to open other files. */
static const char PLAYLISTS[] = "concat dash hls imf rtsp sdp vobsub";

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t written_byte;
#else
typedef const uint8_t written_byte;
#endif

static int read_file(void *context, uint8_t *bytes, int most)
{
    const ffmpeg_input *self = context;
    size_t got = fread(bytes, 1, (size_t)most, self->job->file);
    if (got > 0)
        return (int)got;
    return ferror(self->job->file) ? AVERROR(errno) : AVERROR_EOF;
}

static int read_pipe(void *context, uint8_t *bytes, int most)
{
    ffmpeg_input *self = context;
    const input_file *input = self->job->input;
    if (self->head_read < input->head_size) {
        size_t count = FFMIN(input->head_size - self->head_read, (size_t)most);
        memcpy(bytes, input->head + self->head_read, count);
        self->head_read += count;
        return (int)count;
    }
    int got = read_stream(self->job, bytes, (size_t)most);
    if (got > 0)
        return got;
    return got < 0 ? AVERROR(errno) : AVERROR_EOF;
}

static int write_file(void *file, written_byte *bytes, int size)
{
    bool written = fwrite(bytes, 1, (size_t)size, file) == (size_t)size && fflush(file) == 0;
    return written ? size : AVERROR(errno);
}

/* Asked for the size, it declines, and FFmpeg then seeks to the end. */
static int64_t seek_file(void *file, int64_t offset, int whence)
{
    if (whence & AVSEEK_SIZE)
        return AVERROR(ENOSYS);
    return fseeko(file, offset, whence & ~AVSEEK_FORCE) == 0 ? ftello(file) : AVERROR(errno);
}

static int64_t seek_input(void *context, int64_t offset, int whence)
{
    return seek_file(((const ffmpeg_input *)context)->job->file, offset, whence);
}

static int refuse_to_open(AVFormatContext *file, AVIOContext **io, const char *name, int flags,
                          AVDictionary **options)
{
    (void)file, (void)io, (void)name, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static void free_io(AVIOContext *io)
{
    if (io)
        ffmpeg.av_free(io->buffer);
    ffmpeg.avio_context_free(&io);
}

static AVIOContext *create_io(void *context, int (*read)(void *, uint8_t *, int),
                              int (*write)(void *, written_byte *, int),
                              int64_t (*seek)(void *, int64_t, int))
{
    uint8_t *bytes = ffmpeg.av_mallocz(BUFFER_BYTES);
    AVIOContext *io = bytes ? ffmpeg.avio_alloc_context(bytes, BUFFER_BYTES, write != NULL, context,
                                                        read, write, seek)
                            : NULL;
    if (!io)
        ffmpeg.av_free(bytes);
    return io;
}

/* Some demuxers open files through a context of their own, which inherits only the whitelist. */
static int confine(AVFormatContext *file, AVIOContext *io)
{
    file->pb = io;
    file->flags |= AVFMT_FLAG_CUSTOM_IO;
    file->io_open = refuse_to_open;
    return ffmpeg.av_opt_set(file, "protocol_whitelist", "none", 0);
}

static bool find_demuxer(AVIOContext *io, const AVInputFormat **demuxer, srcnn_error *error)
{
    int code = ffmpeg.av_probe_input_buffer2(io, demuxer, "", NULL, 0, 0);
    if (code == AVERROR_INVALIDDATA)
        return FAIL_DATA(error, "not a video in a format that FFmpeg knows");
    if (!ffmpeg_check(code, "cannot read", error))
        return false;
    return !((*demuxer)->flags & AVFMT_NOFILE || is_among_words((*demuxer)->name, PLAYLISTS)) ||
           FAIL_DATA(error, "it is a playlist, and srcnn opens no file but the one named");
}

static AVFormatContext *start_demuxer(AVIOContext *io, srcnn_error *error)
{
    const AVInputFormat *demuxer = NULL;
    if (!find_demuxer(io, &demuxer, error))
        return NULL;
    AVFormatContext *file = ffmpeg.avformat_alloc_context();
    int code = file ? confine(file, io) : AVERROR(ENOMEM);
    if (code >= 0)
        code = ffmpeg.avformat_open_input(&file, "", demuxer, NULL);
    if (ffmpeg_check(code, "the video is cut off or damaged", error))
        return file;
    ffmpeg.avformat_free_context(file);
    return NULL;
}

AVFormatContext *ffmpeg_open_input(ffmpeg_input *input, srcnn_error *error)
{
    AVIOContext *io;
    if (input->job->input->head_size > 0)
        io = create_io(input, read_pipe, NULL, NULL);
    else
        io = create_io(input, read_file, NULL, seek_input);
    if (!io) {
        FAIL_MEMORY(error);
        return NULL;
    }
    AVFormatContext *file = start_demuxer(io, error);
    if (!file)
        free_io(io);
    return file;
}

AVFormatContext *ffmpeg_open_output(FILE *to, const char *muxer, srcnn_error *error)
{
    bool seeks = is_seekable(to) && !os_appends(to);
    AVIOContext *io = create_io(to, NULL, write_file, seeks ? seek_file : NULL);
    AVFormatContext *file = NULL;
    int code =
        io ? ffmpeg.avformat_alloc_output_context2(&file, NULL, muxer, NULL) : AVERROR(ENOMEM);
    if (ffmpeg_check(code < 0 ? code : confine(file, io), "cannot start the file", error))
        return file;
    ffmpeg.avformat_free_context(file);
    free_io(io);
    return NULL;
}

void ffmpeg_close_file(AVFormatContext *file)
{
    if (!file)
        return;
    AVIOContext *io = file->pb;
    if (file->iformat)
        ffmpeg.avformat_close_input(&file);
    else
        ffmpeg.avformat_free_context(file);
    free_io(io);
}
