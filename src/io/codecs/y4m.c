#include "io/codecs/y4m.h"

#include "base/numbers.h"
#include "io/codec.h"
#include "io/files/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "deep samples are used as they are stored");

static bool recognise(const uint8_t head[HEAD_SIZE])
{
    return memcmp(head, Y4M_MAGIC, Y4M_MAGIC_SIZE) == 0;
}

const codec y4m_codec = {.name = "Y4M",
                         .extensions = "y4m",
                         .recognise = recognise,
                         .max_side = SRCNN_MAX_SIDE,
                         .is_video = true};

/* Returns the bytes read, which are fewer than `size` at the end of the stream, or -1. */
static int64_t read_fully(y4m_reader *from, void *bytes, size_t size, srcnn_error *error)
{
    enum { PATIENCE_MS = 100, MOST_AT_ONCE = 1 << 30 };
    size_t got = 0;
    while (got < size && !from->abandoned) {
        if (!os_await_input(from->descriptor, PATIENCE_MS))
            continue;
        unsigned wanted = size - got < MOST_AT_ONCE ? (unsigned)(size - got) : MOST_AT_ONCE;
        ssize_t more = read(from->descriptor, (char *)bytes + got, wanted);
        if (more == 0)
            break;
        if (more < 0 && errno != EINTR && errno != EAGAIN) {
            fail_errno(error, "cannot read");
            return -1;
        }
        got += more > 0 ? (size_t)more : 0;
    }
    return (int64_t)got;
}

/* Fails with the status `at_end` if the stream ends before the line begins. */
static bool read_line(y4m_reader *from, srcnn_status at_end, char line[Y4M_LONGEST_LINE],
                      srcnn_error *error)
{
    for (int i = 0; i < Y4M_LONGEST_LINE - 1; i++) {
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
    return FAIL_DATA(error, "the video is damaged: a header has over %d bytes",
                     Y4M_LONGEST_LINE - 2);
}

static bool read_colour_space(const char *name, y4m_format *format, srcnn_error *error)
{
    static const struct {
        const char *name;
        bool has_depth;
        int plane_count;
        chroma_axis across, down;
    } spaces[] = {
        {"420", false, 3, {2, 1}, {2, 1}},        {"420jpeg", false, 3, {2, 1}, {2, 1}},
        {"420mpeg2", false, 3, {2, 0.5}, {2, 1}}, {"420paldv", false, 3, {2, 0.5}, {2, 0.5}},
        {"420p", true, 3, {2, 0.5}, {2, 1}}, /* unstated; this is what H.264 and H.265 assume */
        {"411", false, 3, {4, 0.5}, {1, 0.5}},    {"422", false, 3, {2, 0.5}, {1, 0.5}},
        {"422p", true, 3, {2, 0.5}, {1, 0.5}},    {"444", false, 3, {1, 0.5}, {1, 0.5}},
        {"444p", true, 3, {1, 0.5}, {1, 0.5}},    {"mono", false, 1, {1, 0.5}, {1, 0.5}},
        {"mono", true, 1, {1, 0.5}, {1, 0.5}},
    };
    for (int i = 0; i < COUNT_OF(spaces); i++) {
        size_t length = strlen(spaces[i].name);
        if (strncmp(name, spaces[i].name, length) != 0)
            continue;
        char *end = (char *)name + length;
        long bits = spaces[i].has_depth ? strtol(end, &end, 10) : 8;
        if (*end || bits < 8 || bits > 16)
            continue;
        format->bits = (int)bits;
        format->plane_count = spaces[i].plane_count;
        format->across = spaces[i].across;
        format->down = spaces[i].down;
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

static bool read_field(const char *field, y4m_format *format, srcnn_error *error)
{
    if (*field == 'W' || *field == 'H')
        return read_side(field, *field == 'W' ? &format->width : &format->height, error);
    size_t used = strlen(format->other_fields);
    snprintf(format->other_fields + used, sizeof format->other_fields - used, " %s", field);
    if (*field == 'I' && field[1] != 'p' && field[1] != '?')
        return FAIL_DATA(error,
                         "the video is interlaced; give ffmpeg -vf bwdif to deinterlace it first");
    format->full_range |= strcmp(field, "XCOLORRANGE=FULL") == 0;
    return *field != 'C' || read_colour_space(field + 1, format, error);
}

bool y4m_read_header(y4m_reader *from, y4m_format *format, srcnn_error *error)
{
    char line[Y4M_LONGEST_LINE], *rest = NULL;
    *format = (y4m_format){0};
    if (!read_colour_space("420", format, error))
        return false;
    if (!read_line(from, SRCNN_ERROR_DATA, line, error))
        return false;
    for (char *field = strtok_r(line, " ", &rest); field; field = strtok_r(NULL, " ", &rest))
        if (!read_field(field, format, error))
            return false;
    return (format->width && format->height) ||
           FAIL_DATA(error, "the video's header gives no size");
}

bool y4m_read_frame(y4m_reader *from, const y4m_format *format, uint8_t *frame, srcnn_error *error)
{
    char line[Y4M_LONGEST_LINE];
    if (!read_line(from, SRCNN_OK, line, error))
        return false;
    if (strncmp(line, "FRAME", 5) != 0)
        return FAIL_DATA(error, "the video is damaged: something else stands where a frame should");
    int64_t got = read_fully(from, frame, y4m_frame_size(format), error);
    return got >= 0 && ((size_t)got == y4m_frame_size(format) ||
                        FAIL_DATA(error, "the video is cut off in the middle of a frame"));
}

bool y4m_write_header(FILE *file, const y4m_format *format, srcnn_error *error)
{
    return fprintf(file, Y4M_MAGIC "W%d H%d%s\n", format->width, format->height,
                   format->other_fields) > 0 ||
           fail_errno(error, "cannot write");
}

bool y4m_write_frame(FILE *file, const y4m_format *format, const uint8_t *frame, srcnn_error *error)
{
    return write_exactly(file, "FRAME\n", 6, error) &&
           write_exactly(file, frame, y4m_frame_size(format), error) &&
           (fflush(file) == 0 || fail_errno(error, "cannot write"));
}

static srcnn_image plane_shape(const y4m_format *format, int index)
{
    srcnn_image shape = {.width = divide_up(format->width, index > 0 ? format->across.factor : 1),
                         .height = divide_up(format->height, index > 0 ? format->down.factor : 1),
                         .channels = 1,
                         .sample = format->bits > 8 ? SRCNN_U16 : SRCNN_U8};
    shape.stride = row_bytes(&shape);
    return shape;
}

static size_t bytes_before(const y4m_format *format, int index)
{
    size_t size = 0;
    for (int i = 0; i < index; i++) {
        srcnn_image shape = plane_shape(format, i);
        size += image_bytes(&shape);
    }
    return size;
}

size_t y4m_frame_size(const y4m_format *format)
{
    return bytes_before(format, format->plane_count);
}

srcnn_image y4m_plane(const y4m_format *format, uint8_t *frame, int index)
{
    srcnn_image plane = plane_shape(format, index);
    plane.pixels = frame + bytes_before(format, index);
    return plane;
}
