/* The options of a video's encoder: our defaults, and the user's. */
#include "base/numbers.h"
#include "base/text.h"
#include "io/codecs/ffmpeg_track.h"

#include <libavutil/mastering_display_metadata.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* FFmpeg's own defaults are for small files, and would undo the enlargement. */
static const struct {
    const char *encoders;
    const char *quality; /* unless the user sets one of QUALITY_KEYS */
    const char *others;
} defaults[] = {
    {"libx264 libx264rgb", "crf=16", ""},
    {"libx265", "crf=16", ""},
    {"libvpx-vp9", "crf=16 b=0", "row-mt=1 cpu-used=3"},
    {"libvpx", "crf=6 b=100M", ""},
    {"libaom-av1", "crf=16 b=0", "row-mt=1 cpu-used=6"},
    {"libsvtav1", "crf=18", ""},
    {"librav1e", "qp=50", ""},
    {"h264_nvenc hevc_nvenc av1_nvenc", "rc=vbr cq=18 b=0", ""},
    {"mjpeg mpeg1video mpeg2video mpeg4", "qmin=1 qmax=2", ""},
};

static const char QUALITY_KEYS[] = "b cq crf global_quality lossless qmax qmin qp rc";

static long in_parts(AVRational value, int parts)
{
    return value.den ? lround(av_q2d(value) * parts) : 0;
}

/* x264 and x265 put these into the stream itself only if they are told in their own words. */
static void describe_hdr(const ffmpeg_source *source, bool is_x265, char *text, size_t size)
{
    enum { CHROMATICITY = 50000, NITS = 10000 };
    const AVMasteringDisplayMetadata *display = (const void *)source_mastering(source).bytes;
    const AVContentLightMetadata *light = (const void *)source_light_level(source).bytes;
    if (display && display->has_primaries && display->has_luminance) {
        const AVRational *red = display->display_primaries[0],
                         *green = display->display_primaries[1],
                         *blue = display->display_primaries[2], *white = display->white_point;
        text_append(text, size, "%s=G(%ld,%ld)B(%ld,%ld)R(%ld,%ld)WP(%ld,%ld)L(%ld,%ld):",
                    is_x265 ? "master-display" : "mastering-display",
                    in_parts(green[0], CHROMATICITY), in_parts(green[1], CHROMATICITY),
                    in_parts(blue[0], CHROMATICITY), in_parts(blue[1], CHROMATICITY),
                    in_parts(red[0], CHROMATICITY), in_parts(red[1], CHROMATICITY),
                    in_parts(white[0], CHROMATICITY), in_parts(white[1], CHROMATICITY),
                    in_parts(display->max_luminance, NITS), in_parts(display->min_luminance, NITS));
    }
    if (light)
        text_append(text, size, "%s=%u,%u:", is_x265 ? "max-cll" : "cll", light->MaxCLL,
                    light->MaxFALL);
}

static int add_user_options(const encoder_choice *choice, AVDictionary **options,
                            bool *sets_quality)
{
    int code = 0;
    for (int i = 0; code >= 0 && i < choice->option_count; i++) {
        const char *pair = choice->options[i], *value = strchr(pair, '=') + 1;
        char key[64];
        snprintf(key, sizeof key, "%.*s", (int)(value - 1 - pair), pair);
        *sets_quality |= is_among_words(key, QUALITY_KEYS);
        code = ffmpeg.av_dict_set(options, key, value, 0);
    }
    return code;
}

static int add_defaults(const char *encoder, bool sets_quality, AVDictionary **options)
{
    for (int i = 0; i < COUNT_OF(defaults); i++) {
        if (!is_among_words(encoder, defaults[i].encoders))
            continue;
        int code = ffmpeg.av_dict_parse_string(options, sets_quality ? "" : defaults[i].quality,
                                               "=", " ", AV_DICT_DONT_OVERWRITE);
        return code < 0 ? code
                        : ffmpeg.av_dict_parse_string(options, defaults[i].others, "=", " ",
                                                      AV_DICT_DONT_OVERWRITE);
    }
    return 0;
}

/* Ours go first, so that the user's prevail. x265 would print, and start a thread for every core.
 */
static int add_x26x_params(const encoding *job, const char *encoder, AVDictionary **options)
{
    bool is_x265 = strcmp(encoder, "libx265") == 0;
    if (!is_x265 && strcmp(encoder, "libx264") != 0)
        return 0;
    char ours[400] = "";
    if (is_x265)
        TEXT_APPEND(ours, "log-level=none:pools=%d:", job->threads);
    describe_hdr(job->frames->video.container, is_x265, ours, sizeof ours);
    const char *key = is_x265 ? "x265-params" : "x264-params";
    const AVDictionaryEntry *given = ffmpeg.av_dict_get(*options, key, NULL, 0);
    char *all = text_format(NULL, "%s%s", ours, given ? given->value : "");
    if (!all)
        return AVERROR(ENOMEM);
    int code = *all ? ffmpeg.av_dict_set(options, key, all, 0) : 0;
    free(all);
    return code;
}

bool video_track_start(track *self, const encoding *job, srcnn_error *error)
{
    const char *name = self->encoder->codec->name;
    AVDictionary *options = NULL;
    bool sets_quality = false;
    bool started = ((add_user_options(job->encoder, &options, &sets_quality) >= 0 &&
                     add_defaults(name, sets_quality, &options) >= 0 &&
                     add_x26x_params(job, name, &options) >= 0) ||
                    FAIL_MEMORY(error)) &&
                   track_start_encoder(self, &options, error);
    const AVDictionaryEntry *unknown = ffmpeg.av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (started && unknown)
        started = FAIL(error, SRCNN_ERROR_ARGUMENT,
                       "the encoder %s has no option %s; ffmpeg -h encoder=%s lists them", name,
                       unknown->key, name);
    ffmpeg.av_dict_free(&options);
    return started;
}
