#include "io/codecs/y4m.h"

#include "base/numbers.h"
#include "base/text.h"
#include "image/frame.h"
#include "io/codecs/video.h"
#include "io/files/os.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "deep samples are used as they are stored");

enum { LONGEST_LINE = 1024 };

/* A frame is megabytes, and a pipe's usual 64 KB would cost a context switch apiece. */
enum { PIPE_BYTES = 1 << 20 };

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, Y4M_MAGIC, Y4M_MAGIC_SIZE) == 0;
}

/* Returns the bytes read, which are fewer than `size` at the end of the stream, or -1. */
static int64_t read_fully(const decoding *from, void *bytes, size_t size, srcnn_error *error)
{
    size_t got = 0;
    for (int more = 1; got < size && more > 0; got += (size_t)more) {
        more = read_stream(from, (char *)bytes + got, size - got);
        if (more < 0) {
            fail_errno(error, "cannot read");
            return -1;
        }
    }
    return (int64_t)got;
}

/* Fails with the status `at_end` if the stream ends before the line begins. */
static bool read_line(const decoding *from, srcnn_status at_end, char line[LONGEST_LINE],
                      srcnn_error *error)
{
    for (int i = 0; i < LONGEST_LINE - 1; i++) {
        int64_t got = read_fully(from, &line[i], 1, error);
        if (got == 0)
            error_set(error, i == 0 ? at_end : SRCNN_ERROR_DATA,
                      "the video is cut off in a header");
        if (got <= 0)
            return false;
        if (line[i] == '\n') {
            line[i] = '\0';
            return true;
        }
    }
    return FAIL_DATA(error, "the video is damaged: a header has over %d bytes", LONGEST_LINE - 2);
}

static const struct {
    const char *name;
    bool has_depth;
    srcnn_chroma chroma;
    srcnn_siting siting;
} spaces[] = {
    {"420jpeg", false, SRCNN_CHROMA_420, SRCNN_SITING_CENTRE},
    {"420mpeg2", false, SRCNN_CHROMA_420, SRCNN_SITING_LEFT},
    {"420paldv", false, SRCNN_CHROMA_420, SRCNN_SITING_TOP_LEFT},
    {"420", false, SRCNN_CHROMA_420, SRCNN_SITING_CENTRE},
    {"420p", true, SRCNN_CHROMA_420, SRCNN_SITING_LEFT}, /* unstated; as H.264 assumes */
    {"411", false, SRCNN_CHROMA_411},
    {"422", false, SRCNN_CHROMA_422},
    {"422p", true, SRCNN_CHROMA_422},
    {"444", false, SRCNN_CHROMA_444},
    {"444p", true, SRCNN_CHROMA_444},
    {"mono", false, SRCNN_CHROMA_NONE},
    {"mono", true, SRCNN_CHROMA_NONE},
};

static bool read_colour_space(const char *name, srcnn_frame *shape, srcnn_error *error)
{
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        size_t length = strlen(spaces[i].name);
        if (strncmp(name, spaces[i].name, length) != 0)
            continue;
        char *end = (char *)name + length;
        long bits = spaces[i].has_depth ? strtol(end, &end, 10) : 8;
        if (*end || bits < 8 || bits > 16)
            continue;
        shape->bits = (int)bits;
        shape->chroma = spaces[i].chroma;
        shape->siting = spaces[i].siting;
        return true;
    }
    return FAIL_DATA(error, "the colour space %.20s is not supported; give ffmpeg -pix_fmt yuv444p",
                     name);
}

static bool read_side(const char *field, int *side, srcnn_error *error)
{
    char *end;
    long number = strtol(field + 1, &end, 10);
    if (*end || number < 1 || number > SRCNN_MAX_SIDE)
        return FAIL_DATA(error, "the video's size %.20s is not from 1 to %d", field,
                         SRCNN_MAX_SIDE);
    *side = (int)number;
    return true;
}

/* Leaves `value` as it is unless the text is two positive numbers around a colon. */
static void read_rational(const char *text, rational *value)
{
    char *end;
    long above = strtol(text, &end, 10), below = *end == ':' ? strtol(end + 1, &end, 10) : 0;
    if (!*end && above > 0 && below > 0 && above <= INT_MAX && below <= INT_MAX)
        *value = (rational){(int)above, (int)below};
}

/* Adds every field but the size to `others`. */
static bool read_field(const char *field, video_format *format, char others[LONGEST_LINE],
                       srcnn_error *error)
{
    srcnn_frame *shape = &format->shape;
    if (*field == 'W' || *field == 'H')
        return read_side(field, *field == 'W' ? &shape->width : &shape->height, error);
    size_t used = strlen(others);
    snprintf(others + used, LONGEST_LINE - used, " %s", field);
    if (*field == 'I' && field[1] != 'p' && field[1] != '?')
        return FAIL_DATA(error,
                         "the video is interlaced; give ffmpeg -vf bwdif to deinterlace it first");
    if (*field == 'F' || *field == 'A')
        read_rational(field + 1, *field == 'F' ? &format->rate : &format->pixel_aspect);
    shape->full_range |= strcmp(field, "XCOLORRANGE=FULL") == 0;
    return *field != 'C' || read_colour_space(field + 1, shape, error);
}

/* Older writers state the colour space only in an extension, and in capitals. */
static bool read_old_colour_space(const char *fields, srcnn_frame *shape, srcnn_error *error)
{
    static const char KEY[] = " XYSCSS=";
    const char *value = strstr(fields, KEY);
    if (strstr(fields, " C"))
        return true;
    if (!value)
        return read_colour_space("420", shape, error);
    char name[32] = "";
    value += strlen(KEY);
    for (size_t i = 0; i + 1 < sizeof name && value[i] && value[i] != ' '; i++)
        name[i] = (char)tolower((unsigned char)value[i]);
    return read_colour_space(name, shape, error);
}

static bool open_reading(decoding *job, srcnn_error *error)
{
    char line[LONGEST_LINE], *rest = NULL, *others = job->state = allocate(LONGEST_LINE, 1, error);
    video_format found = {.shape.size = sizeof found.shape,
                          .colours = {CICP_UNSPECIFIED, CICP_UNSPECIFIED, CICP_UNSPECIFIED},
                          .rate = {USUAL_RATE, 1},
                          .y4m_fields = others};
    os_widen_pipe(job->file, PIPE_BYTES);
    if (!others || !read_line(job, SRCNN_ERROR_DATA, line, error))
        return false;
    for (char *field = strtok_r(line, " ", &rest); field; field = strtok_r(NULL, " ", &rest))
        if (!read_field(field, &found, others, error))
            return false;
    if (!found.shape.width || !found.shape.height)
        return FAIL_DATA(error, "the video's header gives no size");
    found.tick = (rational){found.rate.denominator, found.rate.numerator};
    guess_colours(&found);
    return read_old_colour_space(others, &found.shape, error) &&
           decoding_announce_video(job, &found, error);
}

static bool read_frame(decoding *job, srcnn_error *error)
{
    char line[LONGEST_LINE];
    srcnn_error ending = {0};
    if (!read_line(job, SRCNN_OK, line, &ending)) {
        job->ended = ending.status == SRCNN_OK;
        return !job->ended && fail_with(error, &ending);
    }
    if (strncmp(line, "FRAME", 5) != 0)
        return FAIL_DATA(error, "the video is damaged: something else stands where a frame should");
    srcnn_frame *frame = &job->result->planes;
    *frame = job->frames.video.shape;
    job->result->time = job->frames_read;
    job->result->duration = 1;
    if (!frame_place(frame, &job->result->storage, error))
        return false;
    int64_t got = read_fully(job, frame->planes[0].samples, frame_bytes(frame), error);
    return got >= 0 && ((size_t)got == frame_bytes(frame) ||
                        FAIL_DATA(error, "the video is cut off in the middle of a frame"));
}

static void close_reading(decoding *job)
{
    free(job->state);
}

static void copy_fields(const encoding *job)
{
    const video_format *source = &job->frames->video;
    rational aspect = job->pixel_aspect;
    bool reshaped = memcmp(&aspect, &source->pixel_aspect, sizeof aspect) != 0;
    const char *field = source->y4m_fields;
    for (int length; (length = next_word(&field)) > 0; field += length) {
        if (*field == 'A' && reshaped)
            fprintf(job->file, " A%d:%d", aspect.numerator, aspect.denominator);
        else
            fprintf(job->file, " %.*s", length, field);
    }
}

/* The first name that is right, or else the first that is right but for the siting. */
static const char *name_colour_space(const srcnn_frame *shape)
{
    const char *nearly = NULL;
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        if (spaces[i].chroma != shape->chroma || spaces[i].has_depth != (shape->bits > 8))
            continue;
        if (spaces[i].siting == shape->siting)
            return spaces[i].name;
        nearly = nearly ? nearly : spaces[i].name;
    }
    return nearly;
}

static void make_fields(const encoding *job)
{
    const video_format *source = &job->frames->video;
    const srcnn_frame *shape = &source->shape;
    fprintf(job->file, " F%d:%d Ip A%d:%d C%s", source->rate.numerator, source->rate.denominator,
            job->pixel_aspect.numerator, job->pixel_aspect.denominator, name_colour_space(shape));
    if (shape->bits > 8)
        fprintf(job->file, "%d", shape->bits);
    fprintf(job->file, " XCOLORRANGE=%s", shape->full_range ? "FULL" : "LIMITED");
}

static bool open_writing(encoding *job, srcnn_error *error)
{
    if (job->encoder->name || job->encoder->option_count > 0)
        return FAIL(error, SRCNN_ERROR_ARGUMENT,
                    "Y4M is not compressed, so it takes no --codec; write MKV or MP4");
    os_widen_pipe(job->file, PIPE_BYTES);
    fprintf(job->file, Y4M_MAGIC "W%d H%d", job->shape.width, job->shape.height);
    if (job->frames->video.y4m_fields)
        copy_fields(job);
    else
        make_fields(job);
    return write_exactly(job->file, "\n", 1, error);
}

static bool write_frame(encoding *job, srcnn_error *error)
{
    const srcnn_frame *frame = &job->result->planes;
    return write_exactly(job->file, "FRAME\n", 6, error) &&
           write_exactly(job->file, frame->planes[0].samples, frame_bytes(frame), error) &&
           (fflush(job->file) == 0 || fail_errno(error, "cannot write"));
}

static bool place_planes(picture *result, srcnn_error *error)
{
    return frame_place(&result->planes, &result->storage, error);
}

const codec y4m_codec = {.name = "Y4M",
                         .extensions = "y4m",
                         .recognise = recognise,
                         .open_reading = open_reading,
                         .read = read_frame,
                         .close_reading = close_reading,
                         .open_writing = open_writing,
                         .write = write_frame,
                         .place_planes = place_planes,
                         .max_side = SRCNN_MAX_SIDE,
                         .carries = CARRIES_VIDEO};
