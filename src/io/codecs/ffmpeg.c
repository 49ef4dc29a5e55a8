#include "io/codecs/ffmpeg.h"

#include "base/numbers.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

DEFINE_LIBRARY(ffmpeg, FFMPEG_FUNCTIONS, FFMPEG_FILES)

/* FFmpeg's codes say little, and its log has the cause. The first since the last check is kept. */
static _Thread_local char complaint[200];
static _Thread_local bool met_early_end;

__attribute__((format(printf, 3, 0))) static void hear(void *speaker, int level, const char *format,
                                                       va_list arguments)
{
    (void)speaker;
    if ((level & 0xFF) > AV_LOG_WARNING)
        return;
    met_early_end |= strstr(format, "ended prematurely") || strstr(format, "partial file") ||
                     strstr(format, "Packet corrupt");
    if (*complaint || (level & 0xFF) > AV_LOG_ERROR)
        return;
    vsnprintf(complaint, sizeof complaint, format, arguments);
    size_t length = strcspn(complaint, "\n");
    while (length > 0 && strchr(". ", complaint[length - 1]))
        length--;
    complaint[length] = '\0';
}

static void listen_to_log(void)
{
    ffmpeg.av_log_set_callback(hear);
}

bool ffmpeg_start(srcnn_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!load_ffmpeg(error))
        return false;
    pthread_once(&once, listen_to_log);
    *complaint = '\0';
    met_early_end = false;
    return true;
}

bool ffmpeg_check(int code, const char *action, srcnn_error *error)
{
    if (code == AVERROR(ENOMEM)) {
        (void)FAIL_MEMORY(error);
    } else if (code < 0) {
        char meaning[AV_ERROR_MAX_STRING_SIZE];
        ffmpeg.av_strerror(code, meaning, sizeof meaning);
        error_set(error, SRCNN_ERROR_DATA, "%s: %s", action, *complaint ? complaint : meaning);
    }
    *complaint = '\0';
    return code >= 0;
}

bool ffmpeg_met_early_end(void)
{
    bool met = met_early_end;
    met_early_end = false;
    return met;
}

side_data stream_side_data(const AVStream *stream, enum AVPacketSideDataType type)
{
    side_data found = {0};
#if FFMPEG_IS_BEFORE_6_1
    found.bytes = ffmpeg.av_stream_get_side_data(stream, type, &found.size);
#else
    const AVPacketSideData *entry = ffmpeg.av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    if (entry)
        found = (side_data){entry->data, entry->size};
#endif
    return found;
}

bool stream_add_side_data(AVStream *stream, enum AVPacketSideDataType type, side_data data,
                          srcnn_error *error)
{
    if (!data.bytes)
        return true;
#if FFMPEG_IS_BEFORE_6_1
    uint8_t *room = ffmpeg.av_stream_new_side_data(stream, type, data.size);
#else
    AVPacketSideData *entry =
        ffmpeg.av_packet_side_data_new(&stream->codecpar->coded_side_data,
                                       &stream->codecpar->nb_coded_side_data, type, data.size, 0);
    uint8_t *room = entry ? entry->data : NULL;
#endif
    if (!room)
        return FAIL_MEMORY(error);
    memcpy(room, data.bytes, data.size);
    return true;
}

AVCodecContext *open_decoder(const AVStream *stream, int threads, double max_pixels,
                             srcnn_error *error)
{
    enum { MOST_THREADS = 16 }; /* each holds frames, and more gain nothing */
    const AVCodec *kind = ffmpeg.avcodec_find_decoder(stream->codecpar->codec_id);
    if (!kind) {
        error_set(error, SRCNN_ERROR_DATA, "this FFmpeg cannot decode %s",
                  ffmpeg.avcodec_get_name(stream->codecpar->codec_id));
        return NULL;
    }
    AVCodecContext *decoder = ffmpeg.avcodec_alloc_context3(kind);
    int code =
        decoder ? ffmpeg.avcodec_parameters_to_context(decoder, stream->codecpar) : AVERROR(ENOMEM);
    if (code >= 0) {
        decoder->pkt_timebase = stream->time_base;
        decoder->thread_count = clamp_int(threads, 1, MOST_THREADS);
        decoder->max_pixels = (int64_t)fmin(max_pixels, INT_MAX);
        code = ffmpeg.avcodec_open2(decoder, kind, NULL);
    }
    if (!ffmpeg_check(code, "cannot start the decoder", error))
        ffmpeg.avcodec_free_context(&decoder);
    return decoder;
}
