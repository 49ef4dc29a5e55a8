/* Reads what a JPEG's segments say about its picture. libjpeg could list them, but a build with stb
 * alone needs the orientation, the profile and the size check too. */
#include "base/numbers.h"
#include "io/codecs/jpeg.h"
#include "io/metadata/exif.h"
#include "io/metadata/ifd.h"
#include "io/metadata/photoshop.h"

#include <math.h>
#include <string.h>

#define PHOTOSHOP_PREFIX "Photoshop 3.0"

enum { MAX_ICC_PARTS = 256 };

typedef struct reader {
    decoding *job;
    metadata *meta;
    jpeg_frame *frame;
    buffer payload;
    buffer icc_parts[MAX_ICC_PARTS]; /* they may come in any order */
    int icc_part_count;
    buffer resources; /* Photoshop's, which may go on from one segment to the next */
    int table_sums[4];
} reader;

/* The part of a payload that is still to be read. */
typedef struct rest {
    const uint8_t *bytes;
    size_t size;
} rest;

static void skip(rest *self, size_t size)
{
    size = size < self->size ? size : self->size;
    self->bytes += size;
    self->size -= size;
}

/* Takes `prefix` and its NUL, if the payload starts with them. */
static bool take(rest *self, const char *prefix)
{
    size_t size = strlen(prefix) + 1;
    bool found = self->size >= size && memcmp(self->bytes, prefix, size) == 0;
    skip(self, found ? size : 0);
    return found;
}

static void read_tables(reader *self, rest tables)
{
    while (tables.size > 0) {
        int size = tables.bytes[0] >> 4 ? 2 : 1, *sum = &self->table_sums[tables.bytes[0] & 3];
        skip(&tables, 1);
        *sum = 0;
        for (int i = 0; i < 64 && tables.size >= (size_t)size; i++, skip(&tables, size))
            *sum += (int)load_be(tables.bytes, size);
    }
}

/* libjpeg's quality scales the standard's example table. Any other table gets the quality at which
 * that one would be as coarse on average. */
static int quality_of(int table_sum)
{
    const double example_sum = 3688;
    double percent = 100 * table_sum / example_sum;
    return clamp_int((int)lround(percent > 100 ? 5000 / percent : 100 - percent / 2), 1, 100);
}

/* Cameras list previews here too, which are no loss. */
static void read_picture_list(reader *self, rest index)
{
    enum { LIST = 0xB002, ENTRY_SIZE = 16, SIZE = 4, OFFSET = 8, PREVIEW_CLASS = 1 };
    buffer block = {.data = (uint8_t *)index.bytes, .size = index.size};
    ifd first = ifd_first(&block);
    ifd_field list = ifd_find(&first, LIST);
    int64_t origin = ftello(self->job->file) - (int64_t)index.size;
    for (size_t at = ENTRY_SIZE; at + ENTRY_SIZE <= list.size; at += ENTRY_SIZE) {
        const uint8_t *entry = list.bytes + at;
        if ((load_uint(entry, 4, first.order) >> 16 & 0xFF) != PREVIEW_CLASS)
            note_loss(
                self->job->lost,
                "only the first of several pictures was read; another may be a gain map for HDR");
        int64_t end = origin + (int64_t)(load_uint(entry + OFFSET, 4, first.order) +
                                         load_uint(entry + SIZE, 4, first.order));
        if (end > self->frame->listed_end)
            self->frame->listed_end = end;
    }
}

static bool starts_with_any(rest data, const char *const starts[])
{
    for (; *starts; starts++)
        if (data.size >= strlen(*starts) && memcmp(data.bytes, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static bool keep_comment(metadata *meta, rest text, srcnn_error *error)
{
    static const char *const stamps[] = {"CREATOR: gd-jpeg",
                                         "Created with GIMP",
                                         "Created with The GIMP",
                                         "Lavc",
                                         "File written by Adobe",
                                         "Optimized by JPEGmini",
                                         "LEAD Technologies",
                                         "Intel(R) JPEG",
                                         "AppleMark",
                                         NULL};
    if (!starts_with_any(text, stamps) && !is_padding(text.bytes, text.size))
        meta->extra_kinds |= EXTRA_COMMENT;
    return jpeg_append_segment(&meta->extras, JPEG_COMMENT, NULL, 0, text.bytes, text.size, error);
}

static void pass_over(metadata *meta, int marker, rest data)
{
    /* Thumbnails and previews, and how the old pixels were coded. */
    static const char *const harmless[] = {"JFIF", "JFXX", "FPXR", "Adobe", "AVI1", "Ducky", NULL};
    plain_name name = plain_name_of(data.bytes, data.size);
    if (strcmp(name.text, "http://ns.adobe.com/xmp/extension/") == 0)
        note_loss(&meta->unread, "the extension of the XMP is lost");
    else if (!starts_with_any(data, harmless) && !is_padding(data.bytes, data.size))
        note_loss(&meta->unread, "the JPEG's APP%d segment \"%s\" is lost", marker - JPEG_APP0,
                  name.text);
}

/* Each has its number, from 1, and how many there are. */
static bool keep_profile_part(reader *self, rest data, srcnn_error *error)
{
    self->icc_part_count = max_int(self->icc_part_count, data.bytes[1]);
    return metadata_adopt(self->meta, &self->icc_parts[data.bytes[0]], "the colour profile",
                          data.bytes + 2, data.size - 2, error);
}

static bool is_frame(int marker)
{
    return marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

static bool read_application(reader *self, int marker, rest data, srcnn_error *error)
{
    metadata *meta = self->meta;
    if (marker == JPEG_APP0 && take(&data, "JFIF") && data.size >= 7)
        meta->dpi = resolution_in_unit(load_be(data.bytes + 3, 2), load_be(data.bytes + 5, 2),
                                       data.bytes[2] + TIFF_NO_UNIT);
    else if (marker == JPEG_APP1 && take(&data, "Exif") && data.size > 0)
        return exif_adopt(meta, data.bytes + 1, data.size - 1, error);
    else if (marker == JPEG_APP1 && take(&data, JPEG_XMP_PREFIX))
        return metadata_adopt(meta, &meta->xmp, "XMP", data.bytes, data.size, error);
    else if (marker == JPEG_APP2 && take(&data, JPEG_ICC_PREFIX) && data.size > 2)
        return keep_profile_part(self, data, error);
    else if (marker == JPEG_APP2 && take(&data, "MPF"))
        read_picture_list(self, data);
    else if (marker == JPEG_APP13 && take(&data, PHOTOSHOP_PREFIX))
        return buffer_append(&self->resources, data.bytes, data.size, error);
    else
        pass_over(meta, marker, data);
    return true;
}

static bool read_segment(reader *self, int marker, int *luma_table, srcnn_error *error)
{
    rest data = {self->payload.data, self->payload.size};
    if (marker == JPEG_QUANTISERS) {
        read_tables(self, data);
    } else if (is_frame(marker) && data.size >= 9 && !self->frame->marker) {
        self->frame->marker = marker;
        self->frame->precision = data.bytes[0];
        self->frame->height = (int)load_be(data.bytes + 1, 2);
        self->frame->width = (int)load_be(data.bytes + 3, 2);
        self->frame->components = data.bytes[5];
        *luma_table = data.bytes[8] & 3;
        return decoding_check_size(self->job, self->frame->width, self->frame->height, error);
    } else if (marker == JPEG_COMMENT) {
        return keep_comment(self->meta, data, error);
    }
    return marker < JPEG_APP0 || read_application(self, marker, data, error);
}

/* Passes over padding, and over the markers that have no segment. */
static int next_marker(FILE *file)
{
    for (int last = 0, byte = getc(file); byte != EOF; last = byte, byte = getc(file))
        if (last == 0xFF && jpeg_is_marker(byte))
            return byte;
    return EOF;
}

static bool read_all(reader *self, srcnn_error *error)
{
    FILE *file = self->job->file;
    int luma_table = 0;
    for (int marker = next_marker(file); marker != JPEG_SCAN && marker != JPEG_END;
         marker = next_marker(file)) {
        uint8_t length[2];
        if (!read_exactly(file, length, sizeof length, error))
            return false;
        size_t size = (size_t)max_int((int)load_be(length, 2), 2) - 2;
        self->payload.size = 0;
        void *room = buffer_extend(&self->payload, size, error);
        if (!room || !read_exactly(file, room, size, error) ||
            !read_segment(self, marker, &luma_table, error))
            return false;
    }
    self->frame->scan_at = ftello(file);
    self->job->result->jpeg_quality = quality_of(self->table_sums[luma_table]);
    return self->frame->marker || FAIL_DATA(error, "the JPEG is damaged: it has no frame header");
}

static bool join_profile(reader *self, srcnn_error *error)
{
    int count = 0;
    for (const buffer *part = self->icc_parts; part < self->icc_parts + MAX_ICC_PARTS; part++) {
        count += part->size > 0;
        if (!buffer_append(&self->meta->icc, part->data, part->size, error))
            return false;
    }
    if (count < self->icc_part_count) {
        note_loss(self->job->lost, "the colour profile is incomplete, and was ignored");
        buffer_free(&self->meta->icc);
    }
    return true;
}

static bool keep_credits(reader *self, srcnn_error *error)
{
    const size_t room = JPEG_MAX_PAYLOAD - sizeof PHOTOSHOP_PREFIX;
    metadata *meta = self->meta;
    buffer credits = {0};
    bool sound = photoshop_sift(&self->resources, &credits, &meta->unread, error);
    for (size_t at = 0; sound && at < credits.size; at += room) {
        meta->extra_kinds |= EXTRA_IPTC;
        sound = jpeg_append_segment(&meta->extras, JPEG_APP13, PHOTOSHOP_PREFIX,
                                    sizeof PHOTOSHOP_PREFIX, credits.data + at,
                                    credits.size - at < room ? credits.size - at : room, error);
    }
    buffer_free(&credits);
    return sound;
}

bool jpeg_read_segments(decoding *job, jpeg_frame *frame, srcnn_error *error)
{
    reader self = {.job = job, .meta = &job->result->meta, .frame = frame};
    bool sound = read_all(&self, error) && join_profile(&self, error) && keep_credits(&self, error);
    for (int i = 0; i < MAX_ICC_PARTS; i++)
        buffer_free(&self.icc_parts[i]);
    buffer_free(&self.resources);
    buffer_free(&self.payload);
    return sound;
}
