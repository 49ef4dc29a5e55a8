#include "io/codecs/video.h"

#include "base/numbers.h"
#include "base/text.h"
#include "io/files/os.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define HAS_AT(head, place, text) (memcmp((head) + (place), text, sizeof(text) - 1) == 0)

static bool is_mov(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 4, "ftypqt  ") ||
           (head[0] == 0 && (HAS_AT(head, 4, "moov") || HAS_AT(head, 4, "mdat") ||
                             HAS_AT(head, 4, "wide") || HAS_AT(head, 4, "free")));
}

/* HEIF and AVIF have been ruled out by now. "crx" is Canon's raw format. */
static bool is_mp4(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 4, "ftyp") && !is_mov(head) && !HAS_AT(head, 8, "crx ");
}

static bool is_webm(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 0, "\x1A\x45\xDF\xA3") && bytes_contain(head, HEAD_SIZE, "webm");
}

static bool is_mkv(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 0, "\x1A\x45\xDF\xA3") && !is_webm(head);
}

/* One that begins with its table of programs or of services. Blu-ray puts a time before that. */
static bool is_ts(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 0, "G@\0") || HAS_AT(head, 0, "G@\x11") || HAS_AT(head, 4, "G@\0");
}

static bool is_avi(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 0, "RIFF") && HAS_AT(head, 8, "AVI ");
}

static bool is_other_video(const uint8_t head[HEAD_SIZE])
{
    return HAS_AT(head, 0, "\0\0\1\xBA") || HAS_AT(head, 0, "FLV\1") || HAS_AT(head, 0, "OggS\0") ||
           HAS_AT(head, 0, "\x30\x26\xB2\x75") || HAS_AT(head, 0, "\x06\x0E\x2B\x34") ||
           HAS_AT(head, 0, "nut/multimedia") || HAS_AT(head, 0, "DKIF\0") ||
           HAS_AT(head, 0, ".RMF\0");
}

#ifdef HAVE_FFMPEG
#define READ                                                                            \
    .carries = CARRIES_VIDEO, .open_reading = ffmpeg_open_reading, .read = ffmpeg_read, \
    .close_reading = ffmpeg_close_reading
#define READ_AND_WRITTEN                                                                          \
    READ, .max_side = SRCNN_MAX_SIDE, .open_writing = ffmpeg_open_writing, .write = ffmpeg_write, \
          .finish_writing = ffmpeg_finish_writing, .close_writing = ffmpeg_close_writing,         \
          .place_planes = ffmpeg_place_planes
#else
#define READ .carries = CARRIES_VIDEO, .package = "libavfilter-dev"
#define READ_AND_WRITTEN READ
#endif

#define H26X .video_encoder = "libx264", .deep_encoder = "libx265"
#define PCM "pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_s32be pcm_f32le "
#define QUICKTIME_TAGS \
    "album artist comment copyright creation_time date genre location timecode title "

// clang-format off
static const container containers[] = {
    {.format = {.name = "MKV", .extensions = "mkv", .recognise = is_mkv, READ_AND_WRITTEN},
     .muxer = "matroska", H26X, .sound_encoder = "flac", .subtitle_encoder = "subrip",
     .holds = PCM "aac ac3 alac dts eac3 flac mlp mp1 mp2 mp3 opus truehd tta vorbis wavpack "
              "ass subrip webvtt dvb_subtitle dvd_subtitle hdmv_pgs_subtitle",
     .holds_chapters = true, .holds_files = true},
    {.format = {.name = "MP4", .extensions = "mp4 m4v", .recognise = is_mp4, READ_AND_WRITTEN},
     .muxer = "mp4", H26X, .sound_encoder = "aac", .subtitle_encoder = "mov_text",
     .holds_video = "av1 h264 hevc mjpeg mpeg1video mpeg2video mpeg4 png vp9",
     .holds = "aac ac3 alac dts eac3 mp3 opus mov_text",
     .holds_tags = QUICKTIME_TAGS "album_artist compilation composer description disc episode_id "
                   "episode_sort gapless_playback grouping hd_video keywords lyrics media_type "
                   "network season_number show synopsis track",
     .is_quicktime = true, .holds_chapters = true, .holds_covers = true},
    {.format = {.name = "MOV", .extensions = "mov", .recognise = is_mov, READ_AND_WRITTEN},
     .muxer = "mov", H26X, .sound_encoder = "aac", .subtitle_encoder = "mov_text",
     .holds = PCM "aac ac3 alac eac3 mp3 mov_text", .holds_tags = QUICKTIME_TAGS "make model",
     .is_quicktime = true, .holds_chapters = true},
    {.format = {.name = "WebM", .extensions = "webm", .recognise = is_webm, READ_AND_WRITTEN},
     .muxer = "webm", .video_encoder = "libvpx-vp9", .deep_encoder = "libvpx-vp9",
     .sound_encoder = "libopus", .subtitle_encoder = "webvtt",
     .holds_video = "av1 vp8 vp9", .holds = "opus vorbis webvtt",
     .holds_chapters = true},
    {.format = {.name = "MPEG-TS", .extensions = "ts", .recognise = is_ts, READ_AND_WRITTEN},
     .muxer = "mpegts", H26X, .sound_encoder = "aac",
     .holds_video = "h264 hevc mpeg1video mpeg2video mpeg4",
     .holds = "aac aac_latm ac3 dts eac3 mp2 mp3 opus truehd dvb_subtitle dvb_teletext",
     .holds_tags = "service_name service_provider title"},
    {.format = {.name = "AVI", .extensions = "avi divx", .recognise = is_avi, READ}},
    {.format = {.name = "this kind of video", .recognise = is_other_video, READ,
                .extensions = "mpg mpeg vob m1v m2v mod tod flv f4v wmv asf ogv 3gp 3g2 mxf dv nut "
                              "m2ts mts ivf rm rmvb h264 264 h265 265 hevc mjpeg mjpg wtv"}},
};
// clang-format on

const codec *const mkv_codec = &containers[0].format;

const codec *container_by_content(const uint8_t head[HEAD_SIZE])
{
    for (int i = 0; i < COUNT_OF(containers); i++)
        if (containers[i].format.recognise(head))
            return &containers[i].format;
    return NULL;
}

const codec *container_by_extension(const char *extension)
{
    for (int i = 0; i < COUNT_OF(containers); i++)
        if (is_among_words(extension, containers[i].format.extensions))
            return &containers[i].format;
    return NULL;
}

const container *container_of(const codec *format)
{
    for (int i = 0; i < COUNT_OF(containers); i++)
        if (format == &containers[i].format)
            return &containers[i];
    return NULL;
}

/* In a `cicp`. */
enum { BT709 = 1, FCC = 4, PAL = 5, NTSC = 6, BT2020 = 9, BT2020_CONSTANT = 10 };

static srcnn_matrix nearest_matrix(uint8_t code)
{
    if (code == BT2020 || code == BT2020_CONSTANT)
        return SRCNN_MATRIX_BT2020;
    return code >= FCC && code <= NTSC ? SRCNN_MATRIX_BT601 : SRCNN_MATRIX_BT709;
}

static uint8_t likely_matrix(const srcnn_frame *shape, uint8_t primaries)
{
    if (primaries == BT2020)
        return BT2020;
    if (shape->width >= 1280 || shape->height > 576)
        return BT709;
    return shape->height == 576 ? PAL : NTSC;
}

static uint8_t likely_primaries(const srcnn_frame *shape)
{
    if (shape->matrix == SRCNN_MATRIX_BT2020)
        return BT2020;
    if (shape->matrix == SRCNN_MATRIX_BT601 && shape->height == 576)
        return PAL;
    bool has_ntsc_lines = shape->height == 480 || shape->height == 486;
    return shape->matrix == SRCNN_MATRIX_BT601 && has_ntsc_lines ? NTSC : BT709;
}

void guess_colours(video_format *format)
{
    cicp *colours = &format->colours;
    srcnn_frame *shape = &format->shape;
    if (colours->matrix == CICP_UNSPECIFIED)
        colours->matrix = likely_matrix(shape, colours->primaries);
    shape->matrix = nearest_matrix(colours->matrix);
    if (colours->primaries == CICP_UNSPECIFIED)
        colours->primaries = likely_primaries(shape);
    if (colours->transfer == CICP_UNSPECIFIED && shape->matrix != SRCNN_MATRIX_BT2020)
        colours->transfer = shape->matrix == SRCNN_MATRIX_BT601 ? NTSC : BT709; /* the same curve */
    colours->full_range = shape->full_range;
}

int read_stream(const decoding *job, void *bytes, size_t most)
{
    enum { PATIENCE_MS = 100, MOST_AT_ONCE = 1 << 30 };
    int descriptor = fileno(job->file);
    while (!job->abandoned) {
        if (!os_await_input(descriptor, PATIENCE_MS))
            continue;
        ssize_t got = read(descriptor, bytes, most < MOST_AT_ONCE ? (unsigned)most : MOST_AT_ONCE);
        if (got >= 0 || (errno != EINTR && errno != EAGAIN))
            return (int)got;
    }
    return 0;
}
